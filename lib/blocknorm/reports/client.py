"""The program that runs one notebook through papermill, in a process of its own.

Its arguments are the notebook to read, the one to write, a YAML file of parameters,
and a cell's time limit. papermill's own command cannot choose how a kernel is run.
"""

import os
import signal
import sys
from pathlib import Path
from typing import Any

import papermill
import yaml
import zmq
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.local_provisioner import LocalProvisioner
from traitlets.config import Config

LONGEST_SOCKET_PREFIX = 100  # bytes: macOS allows 103, and Jupyter adds "-1" to "-5"


class KilledOnSignal(AsyncKernelManager):
    """On Ctrl-C or SIGTERM, kills its kernel and ends this process.

    papermill would only ask the kernel to stop, and one in compiled code runs on.
    """

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options)
        for number in (signal.SIGINT, signal.SIGTERM):  # papermill has set its own
            signal.signal(number, self._kill_and_exit)

    def _kill_and_exit(self, *_: object) -> None:
        try:
            self.cleanup_connection_file()
            launcher = self.provisioner
            if isinstance(launcher, LocalProvisioner) and launcher.process:
                if launcher.pgid:  # with the programs that the notebook started
                    os.killpg(launcher.pgid, signal.SIGKILL)
                launcher.process.kill()
                launcher.process.wait(timeout=1)
        finally:
            os._exit(1)


def private_sockets(folder: Path) -> Config:
    """Reach the kernel through socket files in `folder`, if the system allows it.

    By default Jupyter picks free ports, and the kernel takes them a second later.
    Two kernels that start together can be given the same port, and then one dies.
    """
    prefix = str(folder / "socket")
    if zmq.has("ipc") and len(os.fsencode(prefix)) <= LONGEST_SOCKET_PREFIX:
        return Config({"KernelManager": {"transport": "ipc", "ip": prefix}})
    return Config()


def main(before: str, after: str, settings: str, timeout: str) -> None:
    papermill.execute_notebook(
        before,
        after,
        parameters=yaml.safe_load(Path(settings).read_text()),
        execution_timeout=int(timeout),
        progress_bar=False,
        request_save_on_cell_execute=False,
        kernel_manager_class=KilledOnSignal,
        config=private_sockets(Path(before).parent),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
