from support import BIN, free_port, pbp, process, read_json

AGENT = """
import os
class Agent:
    def plan(self, observation):
        with open(__file__ + ".log", "a") as log:
            print(os.environ.get("RANK"), file=log)
        return observation.demonstrations[0].actions
"""


def test_two_ranks_resume_a_benchmark_and_score_it_as_one_process_does(small, tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    job = ["--limit", 4, "--data", small, "--out"]
    agent = f"{tmp_path}/agent.py:Agent"
    pbp("benchmark", agent, *job, tmp_path / "one")
    pbp("run", agent, "--config", "household", "--setting", "end-to-end", *job, tmp_path / "two/household")
    (tmp_path / "agent.py.log").unlink()

    two = ["--multi_gpu", "--num_processes", 2, "--main_process_ip", "127.0.0.1", "--main_process_port", free_port()]
    command = [BIN / "accelerate", "launch", *two, "--no_python", BIN / "pbp", "benchmark", agent, *job]
    printed = process(*command, tmp_path / "two", GLOO_SOCKET_IFNAME="lo")
    assert printed.count("PbP score") == 1
    assert sorted((tmp_path / "agent.py.log").read_text().split()) == ["0"] * 6 + ["1"] * 6
    assert read_json(tmp_path / "two/score.json") == read_json(tmp_path / "one/score.json")
