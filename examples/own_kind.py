"""A kind of data of one's own: DNA sequences, compared by how often each word of a few letters occurs."""

from itertools import product
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster, Dataset, load
from deepclust.kinds import Kind


class DNA(Kind):
    word: int = 2

    def read(self, path, layout):
        records = [record.split("\n", 1) for record in path.read_text().split(">")[1:]]  # FASTA
        ids, rows = zip(*((name, "".join(letters.split())) for name, letters in records), strict=True)
        return Dataset(name=path.name, rows=rows, ids=np.array(ids))

    def transform(self, rows):
        words = ["".join(letters) for letters in product("ACGT", repeat=self.word)]
        return np.sqrt([[row.upper().count(word) / len(row) for word in words] for row in rows])

    def recipe(self, values):
        return {"manifold": "pca", "clusterer": "kmeans"}

    def details(self, rows, positions):
        return [{"starts": rows[position][:20]} for position in positions]


if __name__ == "__main__":
    rng, truth = np.random.default_rng(0), np.arange(300) % 3
    tastes = [[0.4, 0.1, 0.1, 0.4], [0.1, 0.4, 0.4, 0.1], [0.25] * 4]
    sequences = ["".join(rng.choice(list("ACGT"), 400, p=tastes[species])) for species in truth]
    with TemporaryDirectory() as folder:
        AutoCluster(kind=DNA(), random_state=0).fit(sequences[:200]).save(folder)
        labels = load(folder, trusted=[DNA]).predict(sequences[200:])
    print(f"ARI on new sequences: {adjusted_rand_score(truth[200:], labels):.2f}")
