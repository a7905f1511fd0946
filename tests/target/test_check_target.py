"""`burin-cli check --target`, and the reading of a device's list."""

import onnx
import pytest
from burin_testing import cli, cli_json
from target_testing import parse

MODEL = """
g (float[4] x, bool c) => (float[4] y) {
    [first] a = HardSwish(x)
    b = com.microsoft.Gelu(a)
    [choose] d = If(c) <
        then_branch = t () => (float[4] r) { r = HardSwish(b) },
        else_branch = u () => (float[4] s) { s = Gelu(b) }>
    y = local.Gate(d)
}
<domain: "local", opset_import: ["": 21]>
Gate (a) => (b) { b = Sigmoid(a) }
"""
ALL = "HardSwish\nIf\nGelu\ncom.microsoft.Gelu\nlocal.Gate\nSigmoid\n"


@pytest.fixture
def check(tmp_path):
    onnx.save(parse(MODEL), tmp_path / "model.onnx")

    def run(content, status, runner=cli_json):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "npu.txt").write_bytes(data)
        return runner(
            "check", tmp_path / "model.onnx", "--target", tmp_path / "npu.txt", status=status
        )

    return run


def test_an_error_for_each_unlisted_node(check):
    report = check("If\nGelu\nlocal.Gate\n", 1)
    assert report["errors"] == 4
    assert [(each["code"], each["place"], each["message"]) for each in report["problems"]] == [
        ("not-on-target", place, f"npu.txt does not list {name}")
        for place, name in [
            ("node first (HardSwish)", "HardSwish"),
            ("node b (Gelu)", "com.microsoft.Gelu"),
            ("node r (HardSwish) in then_branch of choose", "HardSwish"),
            ("node b (Sigmoid) in function Gate", "Sigmoid"),
        ]
    ]
    assert report["target"]["unlisted"][0] == {"operator": "HardSwish", "nodes": 2}
    assert "2 HardSwish, 1 Sigmoid" in check("If\nGelu\nlocal.Gate\n", 1, cli).stderr


@pytest.mark.parametrize(
    "content",
    [
        ALL,
        ALL.rstrip(),
        "# Opérateurs\n\n" + ALL.replace("\n", " \t# fast\n  "),
        "\ufeff" + ALL.replace("\n", "\r\n"),
        ALL.replace("\n", "\r"),
        ALL.replace("\n", "\r\n").encode("utf-16"),
        ("# é\n" + ALL).encode("cp1252"),
        ALL.replace("If", "ai.onnx.If") * 2,
    ],
)
def test_forms_of_the_file(check, content):
    report = check(content, 0)
    assert (report["problems"], report["target"]) == ([], {"unlisted": [], "doubts": []})


def test_an_empty_list_lacks_everything(check):
    assert check("", 1)["errors"] == 7


def test_misspellings_are_pointed_out(check):
    doubts = check(ALL + "conv\nQGemm\ncom.microsft.QGemm\nacme.Conv\n", 0)["target"]["doubts"]
    assert doubts == [
        f"npu.txt:{line}: Burin knows no operator “{name}”; did you mean “{meant}”?"
        for line, name, meant in [
            (7, "conv", "Conv"),
            (8, "QGemm", "com.microsoft.QGemm"),
            (9, "com.microsft.QGemm", "com.microsoft.QGemm"),
        ]
    ]


def test_what_is_no_list_is_refused(check, tmp_path):
    assert "npu.txt:2: write one operator a line" in check("If\r\nConv, Relu\n", 1, cli).stderr
    assert "npu.txt" in check(parse(MODEL).SerializeToString(), 1, cli).stderr
    done = cli("check", tmp_path / "model.onnx", "--target", tmp_path / "none.txt", status=1)
    assert "none.txt" in done.stderr
