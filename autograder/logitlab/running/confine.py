"""Shutting a Linux process in: Landlock for files and signals, seccomp for what it leaves open."""

import contextlib
import ctypes
import errno
import fcntl
import functools
import os
import socket
import sys
from pathlib import Path
from typing import Any

import py_landlock
import pyseccomp
from py_landlock import AccessFs

from logitlab.running import namespaces

_READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
_DEVICES = AccessFs.MAKE_BLOCK | AccessFs.MAKE_CHAR | AccessFs.IOCTL_DEV
_SIGNALS_SCOPED = 6  # the Landlock version from which signals stay inside
_CAPABILITIES_V3 = 0x20080522
_FIOSETOWN, _SIOCSPGRP, _F_SETOWN_EX = 0x8901, 0x8902, 15

_REFUSED = """
    ptrace process_vm_readv process_vm_writev pidfd_getfd
    shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink
    add_key request_key keyctl
    io_uring_setup bpf perf_event_open userfaultfd memfd_create inotify_add_watch fanotify_init
    unshare setns mount umount2 open_by_handle_at truncate ioprio_set syslog
"""
# Landlock lets these through on any file. `shutil.copy` needs them to seem to work.
_IGNORED = """
    chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat futimesat
    setxattr lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr removexattrat
"""
_SIGNALLING = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
_SCHEDULING = "sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
# Calls that older releases of libseccomp do not know by name. Their numbers are universal.
_NUMBERS = {"fchmodat2": 452, "setxattrat": 463, "removexattrat": 466}


@functools.cache
def prepare() -> dict[bool, Any]:
    """The seccomp filters, by whether the process has a network of its own.

    This raises where the system offers no Landlock.
    """
    signals_scoped = py_landlock.get_abi_version() >= _SIGNALS_SCOPED
    return {loopback: _filter(loopback, signals_scoped) for loopback in (False, True)}


def _filter(loopback: bool, signals_scoped: bool) -> Any:
    refuse, ignore = pyseccomp.ERRNO(errno.EPERM), pyseccomp.ERRNO(0)
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)

    def add(action: int, calls: str, *conditions: tuple[int, ...]) -> None:
        for call in calls.split():
            rules.add_rule(
                action, _NUMBERS.get(call, call), *(pyseccomp.Arg(*c) for c in conditions)
            )

    masked, low_bits = pyseccomp.MASKED_EQ, 0xFFFFFFFF
    add(refuse, _REFUSED)
    add(ignore, _IGNORED)
    # It could fill a disk at once. With this answer, the C library writes the file instead.
    add(pyseccomp.ERRNO(errno.EOPNOTSUPP), "fallocate")
    add(ignore, "setsid setpgid")  # all stay in one process group, and are killed as one
    if loopback:
        add(refuse, "socket", (0, pyseccomp.GT, socket.AF_NETLINK))
        for family in set(range(socket.AF_NETLINK)) - {socket.AF_INET, socket.AF_INET6}:
            add(refuse, "socket", (0, pyseccomp.EQ, family))
    else:
        add(refuse, "socket connect bind")
    add(refuse, "prlimit64", (0, pyseccomp.NE, 0))
    add(ignore, _SCHEDULING, (0, pyseccomp.NE, 0))  # libraries tune their own threads by id
    add(ignore, "setpriority")
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # these could be sent to any socket's path
        add(refuse, "socketpair", (1, masked, 0xF, kind))
    # Early versions of Landlock let a file be truncated by opening it for reading.
    add(pyseccomp.ERRNO(errno.ENOSYS), "openat2")
    for call, flags in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            add(refuse, call, (flags, masked, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC))
    if not signals_scoped:
        add(ignore, _SIGNALLING)
        for call, command in (
            ("fcntl", fcntl.F_SETOWN),
            ("fcntl", _F_SETOWN_EX),
            ("ioctl", _FIOSETOWN),
            ("ioctl", _SIOCSPGRP),
        ):
            add(refuse, call, (1, masked, low_bits, command))
    return rules


def enter(readable: list[str], scratch: str, needs_loopback: bool) -> None:
    """From here on, this process and its children read `readable` and write `scratch` only."""
    writable = [scratch, "/dev/shm"] if namespaces.own_shared_memory() else [scratch]
    landlock = py_landlock.Landlock(strict=False)
    if loopback := namespaces.own_network():
        landlock.allow_all_network()
        namespaces.multiprocessing_over_loopback()
    elif needs_loopback:
        raise PermissionError(errno.EPERM, "a separate kernel needs user namespaces to be confined")
    for path in (*readable, f"/proc/{os.getpid()}"):
        listing = AccessFs.READ_DIR if Path(path).is_dir() else AccessFs(0)
        with contextlib.suppress(py_landlock.PathError):  # it has gone since it was listed
            landlock.add_path_rule(path, access=_READ_FILE | listing)
    landlock.add_path_rule(*writable, access=~_DEVICES)
    landlock.add_path_rule(os.devnull, "/dev/zero", access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    landlock.apply()
    _drop_capabilities()
    prepare()[loopback].load()


def become(user: int, scratch: str) -> None:
    """Give up root for `user`, who owns `scratch` only. File permissions must guard the rest."""
    rules = _filter(loopback=False, signals_scoped=False)
    needed = [scratch, *filter(os.path.exists, sys.path)]
    for path in (Path(scratch), *Path(scratch).rglob("*")):
        os.chown(path, user, user, follow_symlinks=False)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    for name in needed:  # or an import that fails would cost the student marks
        if not os.access(name, os.R_OK):
            raise PermissionError(errno.EACCES, f"user {user} cannot read {name}")
    rules.load()


def _drop_capabilities() -> None:
    header = (ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0)
    if namespaces.libc.capset(header, (ctypes.c_uint32 * 6)()) != 0:
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")
