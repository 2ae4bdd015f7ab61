"""The JupyterLab of each person in the class."""

c = get_config()  # type: ignore[name-defined]  # noqa: F821

c.MappingKernelManager.kernel_manager_class = "classroom.exhaustion.Kernel"
c.ServerApp.kernel_websocket_connection_class = "classroom.exhaustion.Connection"
# The seconds between two looks at whether a kernel has died, or has run out of memory.
c.KernelRestarter.time_to_dead = 0.5
