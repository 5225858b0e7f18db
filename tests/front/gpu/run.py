"""Checks and times unmodified programs on jitfft's libcufft. It needs an NVIDIA GPU, PyTorch, CuPy,
JAX and mpi4py. Every cache starts empty, and a failure stops nothing else."""

import argparse
import atexit
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Optional

HERE = Path(__file__).resolve().parent
CHECKS = ["conformance", "torch", "cupy", "jax", "compile", "mpi"]
RANKS = 8
LENGTH_SHARES = {"jitfft": 10, "cuFFT": 4}
ROUTINE = ("compiled", "assembled", "planned", "loaded", "opened", "cuFFT: handle")

SETTINGS = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUNBUFFERED": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "CUDA_CACHE_MAXSIZE": str(4 << 30),
    # Open MPI would refuse root and a crowded machine, and give each rank one core.
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


class Job:
    """A program that starts at once, with its output in files."""

    def __init__(self, name: str, words: list[str], cache: str = "checks") -> None:
        self.name = name
        self.start = time.time()
        self.output = Path(name + ".out")
        self.log = Path(name + ".log")
        caches = {
            "JITFFT_CACHE_DIR": os.path.abspath(cache + ".cache/jitfft"),
            "CUDA_CACHE_PATH": os.path.abspath(cache + ".cache/driver"),
        }
        with self.output.open("w") as output, self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["env", *words],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=log,
                env={**os.environ, **SETTINGS, **caches},
                start_new_session=True,
            )
        atexit.register(self.wait, 0)

    def wait(self, limit: float) -> bool:
        try:
            self.process.wait(max(0.0, self.start + limit - time.time()))
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        return self.process.returncode == 0

    def runs(self) -> int:
        return self.log.read_text(errors="replace").count(" first ran on ")

    def report(self, passed: bool) -> None:
        lines = self.output.read_text(errors="replace").splitlines()
        seconds = self.output.stat().st_mtime - self.start
        verdict = "ok" if passed else f"FAILED with status {self.process.returncode}"
        print(
            f"{self.name}: {verdict}, {seconds:.0f} s, {self.runs()} handles ran on jitfft:", end=""
        )
        print("", *lines[-1:])
        if not passed:
            routine = tuple("jitfft: " + start for start in ROUTINE)
            log = self.log.read_text(errors="replace").splitlines()
            for line in (
                lines[:-1][:8] + [line for line in log if not line.startswith(routine)][-3:]
            ):
                print("   ", line[:200])


def script(name: str, *arguments: object) -> list[str]:
    return [sys.executable, str(HERE / name), *map(str, arguments)]


def on_jitfft(build: Path, words: list[str], log: bool = True) -> list[str]:
    return [str(build / "tools/command/jitfft"), "exec", *(["-v"] if log else []), "--", *words]


# ---- Checks, all at once ----


def start_check(check: str, build: Path) -> list[Job]:
    def agree(name: str, *arguments: object) -> Job:
        return Job(name, on_jitfft(build, script("agree.py", *arguments)))

    if check == "conformance":
        program = str(build / "tests/front/cufft-conformance")
        ours = Job("conformance", on_jitfft(build, [program, "--jitfft"]))
        return [Job("conformance-nvidia", [program]), ours]
    if check == "compile":
        return [agree("torch-compile", "torch-compile")]
    if check == "mpi":
        words = ["mpiexec", "-n", str(RANKS), *on_jitfft(build, script("ranks.py"))]
        return [Job("mpi", words, cache="mpi")]
    first, shares, each = {"torch": (0, 4, 30), "cupy": (1000, 3, 20), "jax": (2000, 3, 20)}[check]
    starts = range(first, first + shares * each, each)
    jobs = [agree(f"{check}-{start}", check, start, start + each) for start in starts]
    return jobs + ([agree("torch-features", "torch-features")] if check == "torch" else [])


def finish_check(job: Job, limit: float) -> bool:
    passed = job.wait(limit)
    if job.name == "mpi":
        passed &= job.runs() == 3 * RANKS
    else:
        passed &= (job.runs() == 0) == job.name.endswith("nvidia")
    job.report(passed)
    return passed


# ---- Times ----


def start_timing(build: Path, library: str, *arguments: object) -> Job:
    words = script("timing.py", *arguments)
    name = "-".join(map(str, [library, *arguments]))
    return Job(name, on_jitfft(build, words, log=False) if library == "jitfft" else words, library)


def finish_timing(job: Job, limit: float) -> Optional[dict[str, Any]]:
    if job.wait(limit) and "reached jitfft" not in job.log.read_text(errors="replace"):
        return dict(json.loads(job.output.read_text().splitlines()[-1]))
    job.report(False)
    return None


def time_libraries(build: Path, limit: float) -> bool:
    """The cold loop is shared among processes, a core each, and their times are added. The rest
    has the machine to itself."""
    cold = {
        library: [start_timing(build, library, "lengths", i, shares) for i in range(shares)]
        for library, shares in LENGTH_SHARES.items()
    }
    warming = start_timing(build, "jitfft", "calls")
    parts = {library: [finish_timing(job, limit) for job in jobs] for library, jobs in cold.items()}
    warming.wait(limit)
    warm = {library: finish_timing(start_timing(build, library, "both"), limit) for library in cold}

    print("300 lengths, in seconds:")
    for library, results in parts.items():
        seconds = [
            (result or {}).get("lengths", float("nan")) for result in [warm[library], *results]
        ]
        print(f"  {library}: cold {sum(seconds[1:]):.2f}, warm {seconds[0]:.3f}")
    ours, theirs = warm["jitfft"], warm["cuFFT"]
    if ours and theirs:
        print("| Call | cuFFT, us | jitfft, us | Speed-up |")
        for call, micros in theirs["calls"].items():
            own = ours["calls"][call]
            print(f"| {call} | {micros:.1f} | {own:.1f} | {micros / own:.2f} |")
    return all([ours, theirs, *parts["jitfft"], *parts["cuFFT"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("steps", nargs="*", help=f"some of {CHECKS + ['times']}; default: all")
    parser.add_argument("--limit", type=float, default=300, help="seconds for any one program")
    options = parser.parse_args()
    steps = options.steps or CHECKS + ["times"]
    if not set(steps) <= {*CHECKS, "times"}:
        parser.error(f"the steps are {CHECKS + ['times']}")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # So that the jobs end too.
    os.chdir(tempfile.mkdtemp(prefix="jitfft-gpu-"))
    start = time.time()
    jobs = [job for check in CHECKS if check in steps for job in start_check(check, options.build)]
    verdicts = [finish_check(job, options.limit) for job in jobs]
    if "times" in steps:
        verdicts.append(time_libraries(options.build, options.limit))
    print(f"{verdicts.count(False)} failed, in {time.time() - start:.0f} s. Logs: {os.getcwd()}")
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
