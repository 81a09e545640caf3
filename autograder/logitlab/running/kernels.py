"""A notebook whose kernel is not this Python: its cells go through nbclient to that kernel."""

import os
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError

from logitlab.running.shell import OUTPUTS


class KernelShell:
    """Lives in the student's process, so the kernel that it starts is confined with it."""

    def __init__(self, spec: dict[str, Any]) -> None:
        manager = AsyncKernelManager()
        manager._kernel_spec = KernelSpec(**spec)
        self._notebook = nbformat.v4.new_notebook()
        self._client = NotebookClient(self._notebook, manager, allow_errors=True, timeout=None)
        self._client.reset_execution_trackers()
        self._client.start_new_kernel()
        self._client.start_new_kernel_client()

    def run(self, source: str, room: int) -> list[dict[str, Any]]:
        self._notebook.cells = [cell := nbformat.v4.new_code_cell(source)]
        try:
            self._client.execute_cell(cell, 0)
        except DeadKernelError:
            os._exit(1)
        OUTPUTS.reset(room)
        for output in cell.outputs:
            if output.output_type == "stream":
                OUTPUTS.write(output.name, output.text)
            elif output.output_type == "error":
                OUTPUTS.items.append(output)
            else:
                OUTPUTS.show(output.output_type, output.data, output.metadata)
        return OUTPUTS.items
