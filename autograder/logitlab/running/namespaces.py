"""Shared memory and a network of a process's own, where Linux lets a user have them."""

import contextlib
import ctypes
import fcntl
import os
import socket
import struct
from multiprocessing import connection, reduction
from multiprocessing.connection import answer_challenge
from pathlib import Path

_CLONE_NEWUSER, _CLONE_NEWNS, _CLONE_NEWNET = 0x10000000, 0x00020000, 0x40000000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1

libc = ctypes.CDLL(None, use_errno=True)


def own_shared_memory() -> bool:
    """`multiprocessing` keeps its locks in /dev/shm, which must not be shared between students."""
    user, group = os.geteuid(), os.getegid()
    if libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNS) != 0:
        return False
    with contextlib.suppress(OSError):
        Path("/proc/self/setgroups").write_bytes(b"deny")
        Path("/proc/self/uid_map").write_bytes(b"%d %d 1" % (user, user))
        Path("/proc/self/gid_map").write_bytes(b"%d %d 1" % (group, group))
        return bool(libc.mount(b"tmpfs", b"/dev/shm", b"tmpfs", 0, b"size=256m") == 0)
    return False


def own_network() -> bool:
    """It has a loopback address, on which only this process and its children can be found."""
    if libc.unshare(_CLONE_NEWNET) != 0:
        return False
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    return True


def multiprocessing_over_loopback() -> None:
    """Managers and PyTorch's data loaders use Unix sockets, which could reach the whole machine."""
    vars(connection).update(default_family="AF_INET", answer_challenge=_greet)
    vars(reduction).update(send_handle=_send_handle, recv_handle=_receive_handle)


def _greet(channel: connection.Connection, key: bytes) -> None:
    """Both ends of a new connection come here. TCP would hold small messages back for 40 ms."""
    with socket.socket(fileno=os.dup(channel.fileno())) as same, contextlib.suppress(OSError):
        same.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    answer_challenge(channel, key)


def _send_handle(channel: connection.Connection, handle: int, receiver: int) -> None:
    channel.send(f"/proc/{os.getpid()}/fd/{handle}")
    channel.recv()  # the file has to stay open until then


def _receive_handle(channel: connection.Connection) -> int:
    handle = os.open(channel.recv(), os.O_RDWR)
    channel.send(None)
    return handle
