"""A fine-tuning loss of one's own: make each row sure of its cluster, and keep the clusters even."""

from tempfile import TemporaryDirectory

from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score
from torch.special import entr

from deepclust import DeepClustering, load
from deepclust.stages.encoders import MLP
from deepclust.stages.finetune import Tuner


class Informative(Tuner):
    """Maximise the mutual information between rows and clusters (Bridle, Heading and MacKay 1991)."""

    balance: float = 2.0  # A new setting needs an annotation...
    max_steps = 300  # ...and a changed default does not.

    def loss(self, state, batch):
        shares = self.logits(state, batch.codes).softmax(dim=1).clamp_min(1e-9)  # (rows, clusters)
        doubt, evenness = entr(shares).sum(dim=1).mean(), entr(shares.mean(dim=0)).sum()
        loss = doubt - self.balance * evenness + batch.reconstruction_error()
        return {"loss": loss, "doubt": doubt, "evenness": evenness}


if __name__ == "__main__":
    X, truth = load_digits(return_X_y=True)
    model = DeepClustering(10, encoder=MLP(hidden=[256, 256]), finetune=Informative(), random_state=0).fit(X)
    before = model.initial_probabilities_.argmax(axis=1)
    print(f"ARI before fine-tuning: {adjusted_rand_score(truth, before):.2f}")

    with TemporaryDirectory() as folder:
        model.save(folder)
        labels = load(folder, trusted=[Informative]).predict(X)
    print(f"ARI after: {adjusted_rand_score(truth, labels):.2f}")
