"""Tells threadpoolctl about tchol."""

from threadpoolctl import LibController, register  # type: ignore[import-untyped]

from . import _core


class Controller(LibController):  # type: ignore[misc]
    user_api = "blas"  # so that code which limits the BLAS limits tchol too
    internal_api = "tchol"
    filename_prefixes = ("libtchol.",)  # the dot leaves out the drop-in, which has no threads of its own
    check_symbols = ("tchol_get_num_threads",)

    # threadpoolctl ends a limit by setting the count that it found. If that was the default, it becomes so again.
    _default = 0

    def get_num_threads(self) -> int:
        if limit := _core.thread_limit():
            return limit
        Controller._default = _core.library_threads()
        return Controller._default

    def set_num_threads(self, num_threads: int) -> None:
        is_default = num_threads == Controller._default or num_threads < 1
        _core.set_thread_limit(0 if is_default else min(num_threads, _core.max_threads))

    def get_version(self) -> str:
        return _core.version

    def set_additional_attributes(self) -> None:
        self.prefix = "libtchol"
        self.threading_layer = "pthreads"
        self.architecture = _core.kernels()


register(Controller)
