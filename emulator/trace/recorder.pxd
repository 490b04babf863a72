cimport cython
from libc.stdint cimport int64_t

cdef Py_ssize_t CHUNK_NOTES, NOTE_FIELDS


cdef class Recorder:
    cdef public object language, site, values, findings
    cdef public int64_t work, count
    cdef public bint replayable, is_flushing
    cdef public list addresses, links
    cdef int64_t _max_steps, _steps_before, _next_flush, _flushed_notes
    cdef list _steps, _log, _log_values, _turns
    cdef object _sink, _instructions, _sites, _notes, _number, _number_kept

    @cython.locals(step=int64_t)
    cpdef step(self, instruction, tile=*, waits_for=*)

    cpdef go_to(self, site, int64_t operations)
    cpdef return_to(self, note, caller, value)
    cpdef note_plain(self, note, site, values)
    cdef _add_note(self, note)
