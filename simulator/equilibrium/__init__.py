"""The payoff table, and the questions put to it. Read the files in this order, and stop when you have your answer.

Is it worth a worker's while to make an effort?

    measurement    plays one profile many times, and records what every strategy would have scored
    verdict        puts prices on those scores in a `Check`, which says whether anyone gains by deviating
    table          keeps the measurements in a `PayoffTable`, so that nothing is simulated twice
    intervals      the standard errors and intervals on which verdicts rest

What does effort cost?

    bonuses        the range of bonuses at which a profile holds
    prices         the critical cost of effort, and the least bonus and pay that buy it
    measures       the field's other measures of a mechanism
    closed_form    what theory says that the scores should be in a large batch

Where does a crowd go as its workers learn?

    dynamics       plays round after round, and says how the run ended
    tipping        how many workers must make an effort to pull in the rest, and how many must collude to gain
    simplex        the flow among three strategies

What else could the crowd settle on?

    search         the whole search, step by step; the files below it are its parts
    space          the profiles that there are to search
    screen         spends a few batches on each profile, and more on those that have not failed
    dominance      rules out strategies that another always beats
    pure           finds and confirms equilibria in which each worker keeps to one strategy
    mixing         the payoffs when workers draw their strategies at random
    mixed          finds and confirms equilibria of that kind
    uniqueness     the bonuses at which effort is the only equilibrium
    normal_form    writes a small game for Gambit, as an independent check

A *profile* says how many workers of each group play each strategy. The workers of one group who play one strategy
share a *role*. A *free* worker is one who may choose a strategy. In the shapes of arrays, G counts groups and S
strategies. A *replication* is one simulated batch.
"""
