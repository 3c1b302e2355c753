"""DTC's temporal autoencoder. Series are (rows, channels, time), and codes (rows, width, steps)."""

import torch.nn.functional as F
from torch import Tensor, nn


class SummedBiLSTM(nn.Module):
    """A bidirectional LSTM whose two directions are added."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, units, batch_first=True, bidirectional=True)

    def forward(self, steps: Tensor) -> Tensor:
        forwards, backwards = self.lstm(steps)[0].chunk(2, dim=-1)  # (rows, steps, units) each
        return forwards + backwards


class TemporalEncoder(nn.Module):
    """Convolution, leaky ReLU and max-pooling, then two BiLSTMs."""

    def __init__(
        self, channels: int, *, filters: int, kernel: int, pool: int, units: int, width: int
    ) -> None:
        super().__init__()
        self.local = nn.Sequential(
            nn.ZeroPad1d(((kernel - 1) // 2, kernel // 2)),
            nn.Conv1d(channels, filters, kernel),
            # Pooling commutes with the activation, and is cheaper first. The last window may be short.
            nn.MaxPool1d(pool, ceil_mode=True),
            nn.LeakyReLU(),
        )
        self.recurrent = nn.Sequential(SummedBiLSTM(filters, units), SummedBiLSTM(units, width))

    def forward(self, series: Tensor) -> Tensor:
        return self.recurrent(self.local(series).transpose(1, 2)).transpose(1, 2)


class TemporalDecoder(nn.Module):
    """Upsampling and a transposed convolution, cropped to the series' length."""

    def __init__(self, channels: int, length: int, *, kernel: int, pool: int, width: int) -> None:
        super().__init__()
        self.pool = pool
        self.length = length
        self.start = (kernel - 1) // 2
        self.deconvolution = nn.ConvTranspose1d(width, channels, kernel)

    def forward(self, codes: Tensor) -> Tensor:
        series = self.deconvolution(F.interpolate(codes, scale_factor=self.pool))
        return series[..., self.start : self.start + self.length]
