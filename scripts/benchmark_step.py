"""Time deepclust's pretraining step against a bare PyTorch loop over the same network, on MNIST-sized rows.

The two take turns, so that both meet the same load. The Lightning side includes its start-up.
"""

import statistics
import time

import numpy as np
import torch
import torch.nn.functional as F

from deepclust.stages.encoders import MLP
from deepclust.training.trainer import Context, Trainer

STEPS, BATCH, TURNS = 200, 256, 3
VALUES = np.random.default_rng(0).random((20_000, 784), dtype=np.float32)


def bare(trainer: Trainer) -> None:
    network, rows = torch.nn.Sequential(*MLP().build((784,))), torch.from_numpy(VALUES)
    optimiser = torch.optim.Adam(network.parameters(), 2e-3, fused=True)
    for positions in torch.randint(len(rows), (STEPS, BATCH)):
        batch = rows[positions]
        with torch.autocast("cpu", dtype=torch.bfloat16, enabled=trainer.bfloat16):
            outputs = network(batch)
        optimiser.zero_grad()
        F.mse_loss(outputs.float(), batch).backward()
        optimiser.step()


def ours(trainer: Trainer) -> None:
    MLP(steps=STEPS, batch_size=BATCH).fit(VALUES, Context(trainer=trainer))


def main() -> None:
    for precision in (32, "auto"):
        trainer, seconds = Trainer(accelerator="cpu", precision=precision), {bare: [], ours: []}
        for _ in range(TURNS):
            for loop, times in seconds.items():
                start = time.perf_counter()
                loop(trainer)
                times.append(time.perf_counter() - start)
        theirs, mine = (1000 * statistics.median(times) / STEPS for times in seconds.values())
        name = "bfloat16" if trainer.bfloat16 else "float32"
        print(f"{name}: bare {theirs:.1f} ms a step, deepclust {mine:.1f} ms, ratio {mine / theirs:.2f}")


if __name__ == "__main__":
    main()
