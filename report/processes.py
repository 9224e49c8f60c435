"""Child processes that end with us, together with their own children, even if we are killed."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE

    class _Leash:
        """A job object: Windows ends its members when the last handle to it closes."""

        def __init__(self) -> None:
            self.id = 0
            self.options: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only LimitFlags matters here.
            limits = (wintypes.DWORD * (36 if sys.maxsize > 2**32 else 28))()
            limits[4] = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            if not _kernel.SetInformationJobObject(self._job, 9, limits, ctypes.sizeof(limits)):
                raise ctypes.WinError(ctypes.get_last_error())

        def adopt(self, process: "subprocess.Popen[bytes]") -> None:
            _kernel.AssignProcessToJobObject(self._job, wintypes.HANDLE(int(process._handle)))

        def pull(self) -> None:
            _kernel.TerminateJobObject(self._job, 1)

        def drop(self) -> None:
            _kernel.CloseHandle(self._job)

else:

    class _Leash:
        """A process group whose leader kills it as soon as our end of a pipe closes."""

        def __init__(self) -> None:
            self._leader = subprocess.Popen(
                ["/bin/sh", "-c", "read line; kill -s KILL 0"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            self.id = self._leader.pid
            self.options: dict[str, Any] = {"process_group": self.id}

        def adopt(self, process: "subprocess.Popen[bytes]") -> None:
            """Nothing to do: the process was started inside the group."""

        def pull(self) -> None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.id, signal.SIGKILL)

        def drop(self) -> None:
            self._leader.communicate()


class Group:
    """Processes that are killed as one: by ``kill``, by ``close``, or by our own death."""

    def __init__(self) -> None:
        self._leash = _Leash()
        self._members: list[subprocess.Popen[bytes]] = []
        self._closed = False
        self.id = self._leash.id

    def spawn(self, command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
        """Start a program. Streams that are not given lead nowhere."""
        quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen(command, **(quiet | self._leash.options | options))
        self._leash.adopt(process)
        self._members.append(process)
        return process

    def kill(self) -> None:
        """Stop every member. Safe to call from another thread."""
        if not self._closed:
            self._leash.pull()

    def close(self) -> None:
        if self._closed:
            return
        self.kill()
        self._closed = True
        self._leash.drop()
        for process in self._members:
            process.wait()
            for stream in filter(None, (process.stdin, process.stdout)):
                with contextlib.suppress(OSError):
                    stream.close()
