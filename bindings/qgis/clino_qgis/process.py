"""Starts and interrupts the command. This is the only part that differs on Windows."""

import ctypes
import signal
import subprocess
import sys
import threading
from typing import Any

if sys.platform == "win32":
    # The QGIS desktop has no console, so Windows opens one for the command, which is kept hidden.
    # A process group of its own lets the command alone be interrupted.
    START_OPTIONS: dict[str, Any] = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,
        "startupinfo": subprocess.STARTUPINFO(
            dwFlags=subprocess.STARTF_USESHOWWINDOW, wShowWindow=subprocess.SW_HIDE
        ),
    }
    STREAMS = (
        subprocess.STD_INPUT_HANDLE,
        subprocess.STD_OUTPUT_HANDLE,
        subprocess.STD_ERROR_HANDLE,
    )
    one_console = threading.Lock()

    def interrupt(process: "subprocess.Popen[bytes]") -> None:
        """Sends Ctrl-Break. terminate() would give the command no time to clean up."""
        kernel = ctypes.WinDLL("kernel32")
        with one_console:
            # Only a process on the same console can send it. qgis_process shares its console with
            # the command. The desktop joins the command's, which replaces its standard streams.
            handles = [kernel.GetStdHandle(stream) for stream in STREAMS]
            joined = kernel.AttachConsole(process.pid)
            kernel.GenerateConsoleCtrlEvent(signal.CTRL_BREAK_EVENT, process.pid)
            if joined:
                kernel.FreeConsole()
                for stream, handle in zip(STREAMS, handles):
                    kernel.SetStdHandle(stream, ctypes.c_void_p(handle))

else:
    START_OPTIONS: dict[str, Any] = {}

    def interrupt(process: "subprocess.Popen[bytes]") -> None:
        process.terminate()
