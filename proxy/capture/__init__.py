"""Getting an agent's traffic to the proxy, and owning its processes. All platform-specific code is here."""

from ...core.protocols.hidden import Hidden
from .isolated import isolation_problem
from .outside_sockets import SocketRules
from .prepared import NamespaceSlot
from .session import Capture, Mode, Subject, open_capture
from .supervisor import Launch, Supervisor, SupervisorError
from .timescale import faketime_library

__all__ = [
    "Capture",
    "Hidden",
    "Launch",
    "Mode",
    "NamespaceSlot",
    "SocketRules",
    "Subject",
    "Supervisor",
    "SupervisorError",
    "faketime_library",
    "isolation_problem",
    "open_capture",
]
