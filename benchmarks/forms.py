"""What the forms' collectors cost, and what steps gain."""

from functools import partial

from measure import ONE_CORE, ONE_GPU, Figure, Figures, middle_pair, rate


def forms_on(kind: str, device: str, turns: int) -> Figures:
    def nanoseconds(job: str) -> float:
        return 1e9 / rate(f"{job} --samples {{}} {device}", 10**7, "form-rates")

    for job, work, most in (("histogram", "a histogram of 100 bins", 1.3), ("quantiles", "quantiles", 1.5)):
        own, mean = middle_pair(partial(nanoseconds, job), partial(nanoseconds, "mean"), turns)
        yield Figure(f"{work}, {kind}", own, "ns a sample", "the mean alone", mean, at_most=most)
    stepped, whole = 1e9 / nanoseconds("slab"), rate(f"--samples {{}} {device}", 10**7, "slab")
    yield Figure(f"the slab in steps, {kind}", stepped, "samples/s", "the slab example", whole)


def cpu_forms() -> Figures:
    yield from forms_on("CPU", ONE_CORE, turns=5)


def gpu_forms() -> Figures:
    yield from forms_on("GPU", ONE_GPU, turns=1)
