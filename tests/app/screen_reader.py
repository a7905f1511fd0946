"""The window as a screen reader meets it, through AT-SPI, worked by the keyboard alone.

usage: screen_reader.py BURIN; run it under build-aux/with-display. It prints TAP.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, GLib  # noqa: E402

MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
g (float[N,3,4,4] x) => (float[N,3,4,4] y)
<float[1] w = {2}>
{
  scaled = Mul(x, w)
  active = LeakyRelu<alpha = 0.5>(scaled)
  y = Softmax(active)
}
"""
PATIENCE = 60
CONTROLS = {
    *("push button", "toggle button", "check box", "radio button", "combo box", "spin button"),
    *("text", "entry", "list item", "table row", "image", "switch"),
    *("menu item", "check menu item", "radio menu item"),
}


def wait_for(find, what):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        while GLib.MainContext.default().iteration(False):
            pass
        try:
            if found := find():
                return found
        except GLib.Error:  # A widget went away while it was being read.
            pass
        time.sleep(0.02)
    raise AssertionError(f"gave up waiting for {what}")


def walk(node):
    if node is not None:
        yield node
        for index in range(node.get_child_count()):
            yield from walk(node.get_child_at_index(index))


def has(node, state):
    return node.get_state_set().contains(getattr(Atspi.StateType, state))


def is_named(node):
    """GTK falls back on the names of types, and can leave a mnemonic's underscore in."""
    name = node.get_name()
    return bool(name.strip()) and not re.match(r"(Gtk|Adw|Burin)[A-Z]|_\w", name)


def is_in_use(node):
    """GTK 4.8 also lists widgets that have never been shown. They have no size."""
    return has(node, "FOCUSABLE") and node.get_extents(Atspi.CoordType.WINDOW).width > 1


def describe(node):
    around = [node.get_parent(), node.get_parent().get_parent()]
    return f"{node.get_role_name()} {node.get_name()!r} in {[n.get_name() for n in around]}"


class Window:
    def __init__(self, pid):
        def find_application():
            desktop = Atspi.get_desktop(0)
            children = map(desktop.get_child_at_index, range(desktop.get_child_count()))
            return next((child for child in children if child.get_process_id() == pid), None)

        self.application = wait_for(find_application, "the application")
        self.application.set_cache_mask(Atspi.Cache.NONE)
        self.focus = None
        self.listener = Atspi.EventListener.new(self.on_focus)
        self.listener.register("object:state-changed:focused")
        self.find("list item", "Softmax, ")
        self.take_keyboard("model.onnxtxt")

    def on_focus(self, event):
        if event.detail1:
            self.focus = event.source

    def take_keyboard(self, title):
        # A search fails if any window goes away meanwhile.
        search = ["xdotool", "search", "--onlyvisible", "--name", title, "windowfocus"]
        wait_for(lambda: subprocess.run(search, capture_output=True).returncode == 0, title)

    def press(self, *keys):
        subprocess.run(["xdotool", "key", *keys], check=True)

    def find(self, role, start):
        def is_it(node):
            return node.get_role_name() == role and node.get_name().startswith(start)

        return wait_for(lambda: next(filter(is_it, walk(self.application)), None), repr(start))

    def hear(self, start):
        """Waits until what has the focus is called so."""
        wait_for(lambda: self.focus and self.focus.get_name().startswith(start), repr(start))

    def open_dialog(self, command, title):
        self.press("ctrl+k")
        self.take_keyboard("^Commands$")
        subprocess.run(["xdotool", "type", command], check=True)
        self.find("entry", "Commands: " + command)
        self.press("Return")
        self.take_keyboard(title)

    def close_dialog(self):
        self.press("Escape")
        wait_for(lambda: self.application.get_child_count() == 1, "the dialog to close")
        self.take_keyboard("model.onnxtxt")

    def assert_all_named(self):
        def list_controls():
            nodes = [n for n in walk(self.application) if n.get_role_name() in CONTROLS]
            return [(is_named(n) or describe(n)) for n in nodes if is_in_use(n)]

        controls = wait_for(list_controls, "the controls")
        assert len(controls) > 20
        assert not (unnamed := sorted({c for c in controls if c is not True})), unnamed

    def tab(self, key="Tab"):
        before = self.focus
        self.press(key)
        return wait_for(lambda: self.focus != before and self.focus, f"Tab in {describe(before)}")


def test_canvas_nodes(window):
    node = window.find("list item", "LeakyRelu, ")
    canvas = node.get_parent()
    names = [child.get_name().split(", ")[:2] for child in list(walk(canvas))[1:]]
    assert [name[0] for name in names] == ["x", "Mul", "LeakyRelu", "Softmax", "y"], names
    assert names[0][1] == "input"
    assert "float32[N,3,4,4]" in node.get_name()

    window.press("Home", "Down")
    wait_for(lambda: canvas.get_name().startswith("Mul, "), "the canvas to name the node")
    window.press("Down")
    wait_for(lambda: has(node, "SELECTED"), "the node to be selected")
    assert canvas.get_name() == node.get_name()

    assert window.find("list item", "Softmax, ").do_action(0)
    wait_for(lambda: canvas.get_name().startswith("Softmax, "), "the action to select")


def test_panels(window):
    for keys, role, sign in [
        ("ctrl+shift+m", "push button", "Run the Model"),
        ("ctrl+h", "text", "Edit command"),
        ("ctrl+shift+w", "table row", "w, "),
        ("ctrl+i", "text", "x: Value"),
        ("F10", "list item", "In: x"),
        ("ctrl+F5", "image", "Time by operator"),
        ("ctrl+e", "text", "Expression"),
        ("ctrl+f", "entry", "Search"),
        ("ctrl+t", "text", "The model as text"),
    ]:
        window.press(keys)
        window.find(role, sign)
        window.assert_all_named()
    window.press("ctrl+g")


def test_tab_goes_round(window):
    window.press("ctrl+i")
    window.hear("Runtime: ")
    first = window.focus
    for key in ("Tab", "shift+Tab"):
        stops = []
        while window.tab(key) != first:
            assert is_named(window.focus), describe(window.focus)
            stops.append(window.focus.get_name())
            assert len(stops) < 300, stops
        for name in ("Save", "Model", "Step", "Zoom In", "Compare", "Seed", "Pause at a NaN"):
            assert name in stops, (name, stops)


def test_chart(window):
    window.press("ctrl+F5")
    chart = window.find("image", "Time by operator")
    while window.tab() != chart:
        pass
    heard = set()
    for key in ("Home", "Down", "Down"):
        window.press(key)
        heard.add(wait_for(lambda: is_new(chart.get_name().split()[0], heard), "another bar"))
    assert heard == {"Mul", "LeakyRelu", "Softmax"}, heard


def is_new(word, heard):
    return word not in {"Time", *heard} and word


def test_dialogs(window):
    for command, title in [
        ("Add Input", "^Add Input$"),
        ("Pin Dimensions", "^Pin Dimensions$"),
        ("Extract a Part", "^Extract a Part$"),
        ("Change the Precision", "^Rewrite the Model$"),
        ("Choose the Runtime", "^Runtime$"),
        ("Preferences", "^Preferences$"),
    ]:
        window.open_dialog(command, title)
        window.assert_all_named()
        window.close_dialog()


def run_tests(program, folder):
    model = Path(folder, "model.onnxtxt")
    model.write_text(MODEL)
    tests = [value for name, value in globals().items() if name.startswith("test_")]
    print(f"1..{len(tests)}")
    with subprocess.Popen([program, model], stdout=sys.stderr) as process:
        try:
            window = Window(process.pid)
            for number, test in enumerate(tests, 1):
                try:
                    test(window)
                    print(f"ok {number} {test.__name__}", flush=True)
                except AssertionError:
                    traceback.print_exc()
                    print(f"not ok {number} {test.__name__}", flush=True)
        finally:
            process.kill()


def main():
    if len(sys.argv) > 2:
        return run_tests(*sys.argv[1:])
    # The buses are the test's own, and so is all that the program stores.
    with tempfile.TemporaryDirectory() as folder:
        homes = ["HOME", "XDG_RUNTIME_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"]
        hidden = {"GTK_A11Y", "NO_AT_BRIDGE", "AT_SPI_BUS_ADDRESS"}
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        command = ["dbus-run-session", "--", sys.executable, __file__, sys.argv[1], folder]
        result = subprocess.run(
            command,
            env=environment | dict.fromkeys(homes, folder),
            stdout=subprocess.PIPE,
            text=True,
        )
    print(*re.findall(r"(?m)^(?:1\.\.|ok |not ok ).*", result.stdout), sep="\n")
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
