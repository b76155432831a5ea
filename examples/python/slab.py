"""Particle transport: what share of a beam passes through a slab?

For a thickness of 1 and an albedo of 0.9, van de Hulst (Multiple Light Scattering, 1980) gives 0.59163
transmitted and 0.26741 reflected.
"""

import math

import furrow


@furrow.monte_carlo
def slab(random, thickness, albedo, depths):
    """A particle enters head-on. At each collision it is absorbed, or scatters in any direction."""
    depth, cosine = 0.0, 1.0
    while True:
        depth -= cosine * math.log(random.uniform())
        if depth > thickness or depth < 0:
            return {"transmitted": depth > 0, "reflected": depth < 0}
        if random.uniform() > albedo:
            depths.add(depth)
            return {"transmitted": 0, "reflected": 0}
        cosine = 2 * random.uniform() - 1


def run(samples=10**7, **options):
    thickness = furrow.sweep([0.5, 1, 2])
    depths = furrow.Histogram(0, 2, 100)
    return slab.run(thickness=thickness, albedo=0.9, depths=depths, samples=samples, **options)


if __name__ == "__main__":
    print(run().results)
