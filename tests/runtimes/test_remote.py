"""Runtimes on another machine, which here is an sshd of the test's own on the loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
import pytest
from burin_testing import CLI, cli, cli_json
from onnx import numpy_helper
from runtime_testing import DOUBLING, ENDLESS, find_processes, run, save, values, wait_until

REMOTE = "onnxruntime:host=device"


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ssh")
    for key in ("host", "user", "stranger"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    port = find_free_port()
    (folder / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host
        AuthorizedKeysFile {folder}/user.pub
        PidFile none
        StrictModes no
        UsePAM no
        PasswordAuthentication no
        SetEnv XDG_CACHE_HOME={folder}/cache HOME={folder}
        """)
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(f"""
        Host stranger
          IdentityFile {folder}/stranger
        Host device
          IdentityFile {folder}/user
        Host *
          HostName 127.0.0.1
          Port {port}
          IdentitiesOnly yes
          UserKnownHostsFile {folder}/known
        """)
    # The real ssh, kept from the configuration of whoever runs the test.
    (folder / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n')
    (folder / "ssh").chmod(0o755)
    if os.getuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    command = ["/usr/sbin/sshd", "-D", "-f", folder / "sshd_config", "-E", folder / "log"]
    with subprocess.Popen(command) as sshd:
        wait_until(lambda: sshd.poll() is not None or is_listening(port))
        assert sshd.poll() is None, (folder / "log").read_text()
        yield folder
        sshd.terminate()


@pytest.fixture(autouse=True)
def cache(server, monkeypatch):
    monkeypatch.setenv("PATH", f"{server}:{os.environ['PATH']}")
    return server / "cache" / "burin" / "weights-1"


def save_layers(first, second):
    model = save("g (float[1,32] x) => (float[1,32] y) { a = MatMul(x, u)\n y = MatMul(a, w) }",
                 x=np.ones((1, 32), np.float32))  # fmt: skip
    for name, fill in (("u", first), ("w", second)):
        weight = np.full((32, 32), fill, np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weight, name))
    onnx.save(model, "m.onnx")


def test_each_weight_is_sent_once(server, cache):
    def run_and_list(expected):
        assert (values(REMOTE)["y"] == expected).all()
        wait_until(lambda: not find_processes(server / "cache"))
        return {path.name: path.stat().st_ino for path in cache.iterdir()}

    save_layers(1, 2)
    first = run_and_list(2048)
    assert len(first) == 2
    assert run_and_list(2048) == first

    save_layers(1, 3)
    edited = run_and_list(3072)
    assert len(edited) == 3 and first.items() <= edited.items()

    for name in edited:
        (cache / name).write_bytes(bytes(32 * 32 * 4))
    run_and_list(3072)


def test_paths_stay_text(server):
    save(DOUBLING)
    python = server / "it's $(touch was-run); a python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    assert values(f"{REMOTE},python=~/{python.name}")["y"].tolist() == [-2, 4, -6]
    done = run(f"{REMOTE},python=`touch {server}/was-run`", status=1)
    assert "“device” has no interpreter" in done.stderr
    for host in (f"-oProxyCommand=touch {server}/was-run", "device;true", "$(true)"):
        assert "is not a host" in run(f"onnxruntime:host={host}", status=1).stderr
    assert not (server / "was-run").exists()


def test_the_other_commands_go_there_too():
    save_layers(1, 2)
    found = cli_json("runtimes", "--runtime", REMOTE)["runtimes"][1]
    assert "CPUExecutionProvider" in found["providers"]
    cli("compare", "m.onnx", "--inputs", "in.npz", "--other-runtime", "reference:host=device")
    cli("convert", "m.onnx", "-o", "fused.onnx", "--optimized-by", REMOTE)
    weights = [numpy_helper.to_array(w) for w in onnx.load("fused.onnx").graph.initializer]
    assert sorted(weight.max() for weight in weights) == [1, 2]


def test_a_refused_key():
    save(DOUBLING)
    done = run("onnxruntime:host=stranger", status=1)
    assert "Cannot connect to “stranger”" in done.stderr and "Permission denied" in done.stderr


def get_parent(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


@pytest.mark.parametrize("end", ["connection", "burin"])
def test_a_run_that_is_cut_off_ends_on_both_sides(end, server, cache):
    save(ENDLESS)
    wait_until(lambda: not find_processes(server / "cache"))
    command = [CLI, "run", "m.onnx", "--inputs", "in.npz", "--runtime", REMOTE]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        wait_until(lambda: list(cache.glob("*model.onnx")))
        helpers = set(find_processes(server / "cache"))
        (connection,) = {get_parent(pid) for pid in helpers} - helpers
        os.kill(connection if end == "connection" else process.pid, signal.SIGKILL)
        message = process.communicate()[1]
    assert end == "burin" or "The connection to “device” was lost" in message
    wait_until(lambda: not find_processes(server / "cache"))
    assert list(cache.glob("burin-*")) == []
