"""An augmentation of one's own: train on images that are moved a little, and fine-tune on them too."""

from tempfile import TemporaryDirectory

import torch
import torch.nn.functional as F
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from deepclust import DEC, load
from deepclust.stages.encoders import MLP


class Jittered(MLP):
    """The usual autoencoder, shown each image shifted by up to `shift` of its side."""

    shift: float = 0.05

    def augment(self, images):
        moves = torch.eye(2, 3, device=images.device).repeat(len(images), 1, 1)
        moves[:, :, 2].uniform_(-2 * self.shift, 2 * self.shift)
        grid = F.affine_grid(moves, images.shape, align_corners=False)
        return F.grid_sample(images, grid, align_corners=False)


if __name__ == "__main__":
    digits = load_digits()
    images = digits.images[:, None]
    for encoder in (MLP(hidden=[256, 256]), Jittered(hidden=[256, 256])):
        model = DEC(10, encoder=encoder, random_state=0).set_params(finetune__max_steps=400).fit(images)
        with TemporaryDirectory() as folder:
            model.save(folder)
            labels = load(folder, trusted=[Jittered]).predict(images)
        print(f"ARI with {type(encoder).__name__}: {adjusted_rand_score(digits.target, labels):.2f}")
