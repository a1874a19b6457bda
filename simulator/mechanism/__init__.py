"""How the principal turns labels into scores and money. The same code serves simulated and real labels.

Each worker is judged against what the other workers said, and never against their own labels. Read in this order:

1. `assess` is the whole procedure, and each of the next five steps is a part of it.
2. `folds` says who a worker's *others* are.
3. `estimate` finds how often the others err, with no ground truth. `moments` counts the pairs and triples of labels
   that share a task, and `confusion` and `prior` turn those counts into error rates and class shares. `orientation`
   and `guides` settle what pairs alone cannot, and `fit_check` rejects an estimate that makes no sense.
4. `train` fits a classifier, the *machine*, to the others' labels, corrected for their errors. `learners` lists the
   kinds of classifier.
5. `references` chooses what each label is compared with, such as the machine's answer. It works from a `view`.
6. `scores` holds the formulas that compare a report with its references. They work from `facts`, and `scorer`
   applies one to a batch.
7. `contract` turns scores into money, and `presets` names the published combinations of these parts.

`audit` builds one special reference, and `leak` measures what references give away. `overlap`, `tiles` and `solver`
serve all folds at once, for speed, and can be left until last. docs/explanation/mechanism.md tells the same story.

Letters in square brackets give an array's shape:

    T  tasks          K  classes     D  features, or rows of a learner's design
    L  labels         W  workers     N  training examples, which are usually the labels
    F  folds                         R  the folds for which a machine is being trained

An axis that is written as a word, as in [F, truth, label], runs over the K classes. Outside brackets, letters are
those of the formulas: p is the prior, m the share of each class among labels, and T the confusion matrix, where
T[j, k] is the chance that a worker says k when the truth is j.
"""
