"""From real labels to the best answers, each worker's skill, and who copies. This room pays nobody.

`dawid_skene.infer` gives the chance of each class for each task. It weighs each label by its worker's confusion matrix
(`reliability`), and may take advice from a machine (`opinion`). `best` turns those chances into tables, once gold has
corrected them (`calibration`). Ratings on a scale are answered by `ratings` instead. `blocklist`, `copying` and `blocs`
judge the workers, and `waves` says which tasks need more labels.

In the shapes of arrays, T counts tasks, W workers, K classes and L labels.
"""
