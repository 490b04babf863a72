# Moving a tensor to torch.device("npu:0") copies it, as "npu:0" and .npu() do (torch.Tensor.to; docs/cli.md).
import asc
import torch
import torch_npu  # noqa: F401


@asc.jit
def double(x: asc.GlobalAddress):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    u = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 8)
    asc.data_copy(u, x_gm, 8)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.muls(u, u, 2.0, 8)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(x_gm, u, 8)


host = torch.ones(8)
on_chip = host.to(torch.device("npu:0"))
double[1](on_chip)
assert torch.equal(on_chip.cpu(), host * 2), f"the host's tensor changed to {host}"

device = torch.device("npu", 0)
assert (device.type, device.index, str(device), on_chip.device) == ("npu", 0, "npu:0", device)
assert torch.empty(8, device=on_chip.device).is_npu and host.to(on_chip).is_npu
back = on_chip.to(torch.device("cpu"))
start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
start.record()
double[1](on_chip)
end.record()
end.synchronize()
assert start.elapsed_time(end) > 0
torch.testing.assert_close(on_chip, back * 2)
