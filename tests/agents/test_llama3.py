from support import BIN, ROOT, SMOL, process, read_json, read_lines


def test_accelerate_launches_a_real_model(small, tmp_path):
    options = ["--config", "action", "--setting", "preference", "--limit", 2, "--data", small, "--out", tmp_path]
    process(BIN / "accelerate", "launch", "baselines/llama3.py", "--model", SMOL, *options, cwd=ROOT)
    assert read_json(tmp_path / "scores.json")["count"] == 2
    assert all(row["reply"]["preference"].strip() for row in read_lines(tmp_path / "predictions.jsonl"))
