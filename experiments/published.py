"""The papers' own figures. Triples are IMDB, SST-2 and SNLI."""

# Zang et al. (2020).
ACCURACY = {"bilstm": (89.10, 83.75, 84.43), "transformer": (90.76, 90.28, 89.58)}

# (source, search): BiLSTM, then BERT. Embedding + PSO and sememe + genetic are printed alike.
SUCCESS = {
    ("embedding", "genetic"): ((86.9, 67.7, 44.4), (87.5, 66.2, 44.3)),
    ("embedding", "greedy"): ((80.9, 69.0, 47.7), (62.5, 56.2, 42.4)),
    ("embedding", "pso"): ((96.9, 78.5, 50.9), (93.6, 74.4, 53.1)),
    ("synonym", "genetic"): ((95.5, 73.0, 51.4), (92.9, 78.4, 56.0)),
    ("synonym", "greedy"): ((87.2, 73.3, 57.7), (73.0, 64.6, 52.7)),
    ("synonym", "pso"): ((98.7, 79.2, 61.8), (96.2, 80.9, 62.6)),
    ("sememe", "genetic"): ((96.9, 78.5, 50.9), (93.6, 74.4, 53.1)),
    ("sememe", "greedy"): ((95.2, 87.7, 70.4), (80.5, 74.8, 66.3)),
    ("sememe", "pso"): ((100.0, 93.8, 73.4), (98.7, 91.2, 78.9)),
}

# Table 10's words changed, in the same layout.
CHANGED = {
    ("embedding", "genetic"): ((9.76, 12.03, 13.31), (7.41, 10.41, 13.04)),
    ("embedding", "greedy"): ((7.84, 10.63, 12.60), (5.53, 9.23, 11.80)),
    ("embedding", "pso"): ((7.00, 12.78, 14.82), (5.97, 11.64, 14.22)),
    ("synonym", "genetic"): ((7.60, 11.35, 12.60), (5.72, 9.62, 13.09)),
    ("synonym", "greedy"): ((6.47, 10.25, 12.32), (4.49, 8.51, 11.60)),
    ("synonym", "pso"): ((5.42, 10.55, 12.56), (4.63, 9.20, 12.99)),
    ("sememe", "genetic"): ((5.30, 10.04, 11.30), (4.27, 8.34, 11.59)),
    ("sememe", "greedy"): ((4.89, 9.36, 12.11), (3.97, 8.14, 10.09)),
    ("sememe", "pso"): ((3.71, 9.06, 11.72), (3.69, 8.24, 11.73)),
}

# The rise in grammar errors, and perplexity, of Tables 4 and 10.
GRAMMAR = {
    ("embedding", "genetic"): ((5.49, 7.08, 14.12), (4.22, 5.09, 15.09)),
    ("embedding", "greedy"): ((5.23, 3.71, 9.42), (4.45, 3.04, 13.73)),
    ("embedding", "pso"): ((8.07, 6.68, 10.82), (7.98, 6.70, 14.43)),
    ("synonym", "genetic"): ((6.07, 5.32, 24.78), (5.59, 4.62, 13.01)),
    ("synonym", "greedy"): ((4.49, 4.65, 21.37), (4.48, 4.11, 11.65)),
    ("synonym", "pso"): ((3.45, 5.12, 20.83), (4.33, 4.72, 13.32)),
    ("sememe", "genetic"): ((2.55, 3.48, 11.64), (1.62, 2.05, 8.84)),
    ("sememe", "greedy"): ((1.80, 2.79, 10.95), (1.79, 2.21, 7.81)),
    ("sememe", "pso"): ((1.44, 3.17, 11.08), (1.57, 2.03, 10.14)),
}
PERPLEXITY = {
    ("embedding", "genetic"): ((124, 320, 235), (106, 314, 226)),
    ("embedding", "greedy"): ((113, 287, 206), (97, 276, 206)),
    ("embedding", "pso"): ((114, 339, 256), (102, 344, 246)),
    ("synonym", "genetic"): ((138, 357, 284), (115, 353, 311)),
    ("synonym", "greedy"): ((115, 317, 311), (99, 316, 285)),
    ("synonym", "pso"): ((109, 332, 308), (101, 338, 303)),
    ("sememe", "genetic"): ((105, 298, 206), (98, 292, 218)),
    ("sememe", "greedy"): ((97, 277, 219), (92, 279, 208)),
    ("sememe", "pso"): ((89, 277, 222), (91, 290, 223)),
}

# Table 8: from BiLSTM to BERT, then from BERT to BiLSTM.
TRANSFER = {
    ("embedding", "genetic"): ((81.93, 70.61, 61.26), (86.63, 65.71, 49.66)),
    ("synonym", "greedy"): ((77.29, 64.94, 65.34), (81.64, 58.67, 45.16)),
    ("sememe", "pso"): ((75.80, 64.71, 59.54), (78.42, 58.11, 46.89)),
}

SUBSTITUTES = {
    "embedding": (3.44, 3.27, 3.42),
    "synonym": (3.55, 3.08, 3.14),
    "sememe": (13.92, 10.97, 12.87),
}

# Table 9: the change in success after training on each attack's examples, and on valid ones.
AFTER_TRAINING = {
    ("embedding", "genetic"): (-2.60, -0.60, -3.53, -5.10),
    ("synonym", "greedy"): (-2.67, -3.50, -3.13, -3.53),
    ("sememe", "pso"): (-1.07, 0.03, -2.93, -4.33),
}

# Zhang et al. (2019), Table 1: success, invocations, perplexity and acceptance rate.
MHA_ATTACKS = {
    ("imdb", "genetic"): (98.7, 1428, 421, None),
    ("imdb", "b-mha"): (98.7, 1372, 386, 17.9),
    ("imdb", "w-mha"): (99.9, 748, 375, 34.4),
    ("snli", "genetic"): (76.8, 972, 834, None),
    ("snli", "b-mha"): (86.6, 682, 359, 9.7),
    ("snli", "w-mha"): (88.6, 525, 332, 13.3),
}

# Table 3: by the examples trained on, the success of the genetic attack, b-MHA and w-MHA.
MHA_ROBUSTNESS = {
    "none": (98.7, 98.7, 99.9),
    "genetic": (93.8, 99.6, 100.0),
    "b-mha": (93.0, 95.7, 99.7),
    "w-mha": (92.4, 97.5, 100.0),
}

# Table 4: by the examples trained on, accuracy at each size of the training set.
MHA_ACCURACY = {
    "none": {10_000: 58.9, 30_000: 65.8, 100_000: 73.0},
    "genetic": {10_000: 58.8, 30_000: 66.1, 100_000: 73.6},
    "w-mha": {10_000: 60.0, 30_000: 66.9, 100_000: 73.5},
}
