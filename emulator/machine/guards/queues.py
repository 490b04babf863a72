"""`queue-misuse` and `use-after-free`."""

from typing import NoReturn

from emulator.isa.sync import Event, event_name
from emulator.machine.guards.report import related, report, stop
from emulator.machine.queue_state import Lease, QueueState
from emulator.trace.finding import Bytes, Related
from emulator.trace.recorder import recorder


def holder(lease: Lease) -> Related:
    return related(lease.site, f"buffer {lease.slot.buffer.slot} was {lease.state} here, and not freed", lease.step)


def leases(queue: QueueState) -> list[Lease]:
    return [slot.lease for slot in queue.slots if slot.lease]


def exhausted(queue: QueueState) -> NoReturn:
    held, name = leases(queue), queue.name
    lines = ", ".join(sorted({str(lease.site.line) for lease in held}))
    stop(
        "queue-misuse",
        f"alloc_tensor would spin for ever: {name} has no free buffer ({len(held)} held, by line {lines})",
        f"call {name}.free_tensor(...) after each tensor's last use, or give {name} more buffers in init_buffer",
        map(holder, held),
    )


def empty(queue: QueueState) -> NoReturn:
    stop(
        "queue-misuse",
        f"deque on {queue.name}, which is empty: the device does not wait, and returns a stale tensor",
        f"call {queue.name}.enque(...) once before each deque",
        [
            related(lease.site, "this tensor was allocated and not enqueued", lease.step)
            for lease in leases(queue)
            if lease.state == "allocated"
        ],
    )


def other_event(queue: QueueState, lease: Lease, event: Event, awaited: Event) -> NoReturn:
    stop(
        "deadlock",
        f"deque on {queue.name} waits for ever for {event_name(awaited)}: its enque set {event_name(event)}",
        "pass the same two positions to enque and to deque",
        [related(lease.site, "enqueued here", lease.step)],
    )


def overfull(queue: QueueState, lease: Lease, step: int) -> None:
    waiting = [related(other.site, "enqueued here, and not dequeued", other.step) for other, *_ in queue.queued]
    if lease.state == "queued":
        message, help = f"this tensor is in {queue.name} already", "deque it before it is enqueued again"
    else:
        count = len(queue.queued) + 1
        message = f"enque puts {count} tensors in {queue.name}, whose depth is {queue.depth}: one is lost"
        help = f"deque first, or make the queue with a depth of {count}; the depth is not init_buffer's buffer count"
    report("queue-misuse", message, help, waiting[:1], step=step)


def not_held(queue: QueueState, lease: Lease, call: str) -> None:
    name = recorder.site.argument(call, 0, "tensor") or "this tensor"
    if lease.state == "free":
        twice = call == "free_tensor"
        report(
            "queue-misuse" if twice else "use-after-free",
            f"{name} is freed twice" if twice else f"{name} is enqueued after it was freed",
            "free each tensor once, after its last use",
            [related(lease.site, "freed here", lease.step)],
        )
    else:
        report(
            "queue-misuse",
            f"{name} belongs to {lease.queue.name}, and is passed to {queue.name}.{call}",
            f"call {lease.queue.name}.{call}({name})",
            [related(lease.allocated_at, "allocated here")],
        )


def foreign(queue: QueueState, call: str) -> None:
    name = recorder.site.argument(call, 0, "tensor") or "this tensor"
    report(
        "queue-misuse",
        f"{name} is passed to {queue.name}.{call}, but comes from no queue",
        f"get it from {queue.name}.alloc_tensor(...); a TBuf's or hand-placed tensor needs set_flag and wait_flag",
    )


def freed_while_queued(lease: Lease, step: int) -> None:
    report(
        "queue-misuse",
        f"a tensor is freed while it is still in {lease.queue.name}, so its flag stays set",
        f"call {lease.queue.name}.deque(...) before using and freeing it",
        [related(lease.site, "enqueued here", lease.step)],
        step=step,
    )


def used_after_free(lease: Lease, call: str, name: str, step: int) -> None:
    buffer = lease.slot.buffer
    report(
        "use-after-free",
        f"{call} uses {name} after it went back to {lease.queue.name}, whose next tile may overwrite it",
        "move free_tensor below the last use of the tensor",
        [related(lease.site, "freed here", lease.step)],
        step=step,
        bytes=Bytes(buffer.space, buffer.address, buffer.address + buffer.size),
    )


def check_leaks(queue: QueueState) -> None:
    for lease in leases(queue):
        queued = lease.state == "queued"
        report(
            "queue-misuse",
            f"a tensor of {queue.name} is {lease.state} here and never {'dequeued' if queued else 'freed'}",
            f"{'deque it, and ' if queued else ''}call {queue.name}.free_tensor(...) after its last use",
            [] if lease.state == "allocated" else [related(lease.allocated_at, "allocated here")],
            site=lease.site,
            step=lease.step,
        )
