cdef class EventFlags:
    cdef public long reserved, by_queues, by_pipe, preset_awaited
    cdef public dict by_hand
