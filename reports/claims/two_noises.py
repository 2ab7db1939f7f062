"""How often the sentences on two noises are false, where the truth is known.

Run `python -m reports.claims.two_noises`. Each should be false in 5% of the studies or fewer.
A test runs the same simulation with fewer studies.
"""

from tests.sweep.questions.run.test_two_noises import SIZES, false_claims

STUDIES = 400

if __name__ == "__main__":
    for sizes in SIZES:
        for claim, share in false_claims(STUDIES, *sizes).items():
            print("{} test rows, {} seeds that vary by {}:".format(*sizes), f"{claim}: {share:.1%}")
