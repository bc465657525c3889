"""A command on a terminal of its own."""

import os
import re
import signal
import termios
from contextlib import suppress

from . import processes
from .waiting import wait_until


class Terminal:
    def __init__(self, command, env, size):
        self._keyboard, self._device = os.openpty()
        os.set_blocking(self._keyboard, False)
        termios.tcsetwinsize(self._keyboard, size)
        self._modes = termios.tcgetattr(self._device)
        self._screen = b""
        self._child = processes.spawn(
            command, env=env, stdin=self._device, stdout=self._device, stderr=self._device,
            start_new_session=True)

    def screen(self):
        with suppress(BlockingIOError):
            while chunk := os.read(self._keyboard, 65536):
                self._screen += chunk
        return self._screen.decode(errors="replace")

    def type(self, text):
        os.write(self._keyboard, text.encode())

    def expect(self, pattern):
        return wait_until(
            lambda: re.search(pattern, self.screen()), lambda: f"{pattern} in {self.screen()!r}")

    def resize(self, size):
        termios.tcsetwinsize(self._keyboard, size)
        self._child.send_signal(signal.SIGWINCH)

    def wait_for_exit(self):
        """Returns the exit code, and fails if the terminal's modes were not put back."""
        def has_exited():
            self.screen()  # Or a long output would block it.
            return self._child.poll() is not None

        wait_until(has_exited, lambda: f"an exit: {self.screen()!r}")
        if termios.tcgetattr(self._device) != self._modes:
            raise AssertionError("the terminal was left in another mode")
        return self._child.returncode

    def close(self):
        self._child.kill()
        self._child.wait()
        os.close(self._keyboard)
        os.close(self._device)
