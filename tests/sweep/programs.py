"""Times six whole programs, written as a user would, from their inputs on the device to a result on
the host. Each is a step that `jit` may compile, and a loop round it.

Usage: programs.py [NAME]..."""

import functools
import math
import os
import statistics
import sys
import tempfile
import time

import numpy as np
import rivals

import strided

draw = np.random.default_rng(0)


def with_interior(u, values):
    if hasattr(u, "at"):
        return u.at[1:-1, 1:-1, 1:-1].set(values)
    u[1:-1, 1:-1, 1:-1] = values
    return u


def stencil(xp, jit, field):
    """Heat in a cube."""

    @jit
    def step(u):
        across = u[:-2, 1:-1, 1:-1] + u[2:, 1:-1, 1:-1] + u[1:-1, :-2, 1:-1] + u[1:-1, 2:, 1:-1]
        around = across + u[1:-1, 1:-1, :-2] + u[1:-1, 1:-1, 2:]
        return with_interior(u, 0.4 * u[1:-1, 1:-1, 1:-1] + 0.1 * around)

    def run():
        u = field + 0
        for _ in range(20):
            u = step(u)
        return u[1::20, 1::20, 1::20]

    return run


def black_scholes(xp, jit, spot, strike, years):
    """Calls and puts, at several volatilities."""

    def normal_cdf(d):
        # Abramowitz and Stegun, 26.2.17.
        k = 1 / (1 + 0.2316419 * abs(d))
        series = 0.31938153 + k * (
            -0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))
        )
        tail = xp.exp(-0.5 * d * d) / math.sqrt(2 * math.pi) * k * series
        return xp.where(d > 0, 1 - tail, tail)

    @jit
    def price(spot, strike, years, volatility, rate=0.02):
        spread = volatility * xp.sqrt(years)
        d1 = (xp.log(spot / strike) + (rate + 0.5 * volatility**2) * years) / spread
        present = strike * xp.exp(-rate * years)
        call = spot * normal_cdf(d1) - present * normal_cdf(d1 - spread)
        return call, call - spot + present

    def run():
        prices = (price(spot, strike, years, volatility) for volatility in (0.1, 0.2, 0.3, 0.4))
        return xp.stack([call.mean() + put.mean() for call, put in prices])

    return run


def conjugate_gradients(xp, jit, b):
    """A screened Poisson equation on a torus. Each step reads the residual."""

    @jit
    def step(x, r, p, squares):
        around = xp.roll(p, 1, 0) + xp.roll(p, -1, 0) + xp.roll(p, 1, 1) + xp.roll(p, -1, 1)
        q = 4.5 * p - around
        alpha = squares / (p * q).sum()
        x, r = x + alpha * p, r - alpha * q
        new = (r * r).sum()
        return x, r, r + new / squares * p, new

    def run():
        x, r, p, squares = xp.zeros_like(b), b, b, (b * b).sum()
        goal = 1e-10 * float(squares)
        while float(squares) > goal:
            x, r, p, squares = step(x, r, p, squares)
        return x[::100, ::100]

    return run


def k_means(xp, jit, points):
    @jit
    def step(points, centres):
        distances = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(-1)
        members = distances.argmin(1)[:, None] == xp.arange(len(centres))
        weights = xp.asarray(members, dtype=points.dtype)
        return weights.T @ points / weights.sum(0)[:, None]

    def run():
        centres = points[:12]
        for _ in range(5):
            centres = step(points, centres)
        return centres

    return run


def n_body(xp, jit, start, masses):
    @jit
    def step(positions, velocities, masses, dt=1e-3):
        apart = positions[None, :, :] - positions[:, None, :]
        squares = (apart * apart).sum(-1) + 0.01
        pull = masses / (squares * xp.sqrt(squares))
        velocities = velocities + dt * (apart * pull[:, :, None]).sum(1)
        return positions + dt * velocities, velocities

    def run():
        positions, velocities = start, xp.zeros_like(start)
        for _ in range(3):
            positions, velocities = step(positions, velocities, masses)
        return velocities

    return run


def spectrogram(xp, jit, signal, window):
    """Frames overlap by three quarters. The result is the mean level at each frequency."""

    @jit
    def levels(signal, window):
        starts = xp.arange(0, len(signal) - len(window), len(window) // 4)
        frames = signal[starts[:, None] + xp.arange(len(window))]
        power = abs(xp.fft.rfft(frames * window)) ** 2
        return 10 * xp.log10(power + 1e-12)

    return lambda: levels(signal, window).mean(0)


def uniform(shape, low=0, high=1):
    return draw.uniform(low, high, shape).astype(np.float32)


# Each program's inputs, for a scale that multiplies its work.
PROGRAMS = {
    stencil: lambda scale: [uniform((round(203 * scale ** (1 / 3)),) * 3)],
    black_scholes: lambda scale: [
        uniform(4_000_037 * scale, *r) for r in [(5, 30), (1, 100), (0.25, 10)]
    ],
    conjugate_gradients: lambda scale: [draw.normal(size=(round(1501 * scale**0.5),) * 2)],
    k_means: lambda scale: [uniform((300_007 * scale, 10))],
    n_body: lambda scale: [uniform((n := round(2503 * scale**0.5), 3)), uniform(n)],
    spectrogram: lambda scale: [
        uniform(4_000_037 * scale, -1),
        np.hanning(1024).astype(np.float32),
    ],
}
GPU_SCALE = 16


def to_host(x):
    return np.asarray(x.cpu() if hasattr(x, "cpu") else x.get() if hasattr(x, "get") else x)


def start(peer, program, hosts):
    """Returns a function that times batches, the first result, and the seconds that it took."""
    inputs = [peer.upload(host) for host in hosts]
    peer.wait(inputs)
    run = program(peer.xp, peer.compile or (lambda step: step), *inputs)
    begun = time.perf_counter()
    first = to_host(run())
    return (
        rivals.batches_of(lambda: to_host(run()), lambda _: None),
        first,
        time.perf_counter() - begun,
    )


def main():
    device = strided.connect()
    ours = rivals.Peer("strided", strided, strided.asarray, lambda _: strided.sync())
    peers = [ours, *rivals.find(device.gpu, compilers=True)]
    print(f"On {device.name}: ms, and strided's speed over each peer's (first result's ms)")
    ratios = {peer.name: [] for peer in peers[1:]}
    for program, make in PROGRAMS.items():
        if sys.argv[1:] and program.__name__ not in sys.argv[1:]:
            continue
        begin = functools.partial(
            start, program=program, hosts=make(GPU_SCALE if device.gpu else 1)
        )
        batches, results, firsts = zip(*map(begin, peers), strict=True)
        for result in results[1:]:
            np.testing.assert_allclose(results[0], result, atol=2e-3 * abs(result).max())
        seconds = rivals.measure(batches, program is k_means)
        line = f"{program.__name__:20}{1e3 * seconds[0]:8.2f} ({1e3 * firsts[0]:.0f})"
        for name, theirs, first in zip(ratios, seconds[1:], firsts[1:], strict=True):
            ratios[name].append(theirs / seconds[0])
            line += f"  {theirs / seconds[0]:.2f}x {name} ({1e3 * first:.0f})"
        print(line, flush=True)
    means = (f"{statistics.geometric_mean(each):.2f}x {name}" for name, each in ratios.items())
    print("geometric mean:", ", ".join(means))


if __name__ == "__main__":
    # A private daemon then finds no kernels on disk.
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(CACHE_DIRECTORY=cache, POCL_CACHE_DIR=cache)
        main()
