"""Run one job or a sweep: ``python train.py model=n2d data=mnist``. The same as ``deepclust train``."""

from deepclust.cli.train import main

if __name__ == "__main__":
    main()
