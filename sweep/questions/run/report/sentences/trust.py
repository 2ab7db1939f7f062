"""Sentences on how far a study's scores can be trusted."""

from sweep.questions.run.findings import caveats
from sweep.questions.run.findings.cross_validation import (
    CrossValidationChoice,
    CrossValidationError,
    Gap,
)
from sweep.questions.run.findings.data_quality import Baseline, Overlap, RepeatedTexts, WrongLabels
from sweep.wording import counted, listed, shortened


def overlap(found: Overlap) -> str:
    """Say how many test texts are training texts too, and give the scores without them."""
    if found.seen == found.documents:
        return (
            "Every test text is also in the training set, so there is no honest test score. The "
            "test scores here show only what the models remember. Test on texts that they have "
            "not been trained on. Another case or spacing does not make a text new."
        )
    verb = "is" if found.seen == 1 else "are"
    said = [f"{found.seen:,} of {found.documents:,} test texts {verb} also in the training set."]
    said.append("This count ignores case and spacing.")
    if found.scores:
        scores = [
            f"{x.model} scores {x.on_unseen:.1%} ({x.on_all:.1%} on all)" for x in found.scores
        ]
        others = f"{found.documents - found.seen:,}"
        said.append(f"On the other {others}, with no noise added, {listed(scores)}.")
    if found.matters:
        said.append(
            "All other test scores here include those texts, and may be too high. "
            "See the column accuracy_unseen of results.csv."
        )
    else:
        said.append("They are too few to move a score by a point.")
    return " ".join(said)


def repeated_texts(found: RepeatedTexts) -> str:
    way_on = "Go by dirty-cv-grouped" if found.has_grouped else "Add dirty-cv-grouped to evaluate"
    verb = "repeats" if found.repeated == 1 else "repeat"
    return (
        f"{found.repeated:,} of {found.documents:,} training rows {verb} another row's text "
        "(ignoring case and spacing), "
        f"so dirty-cv can flatter a model by testing it on texts that it was trained on. {way_on}: "
        "it keeps the copies in one fold."
    )


def wrong_labels(found: WrongLabels) -> str:
    return (
        f"Before any noise is added, {found.share:.1%} of the training labels are wrong, "
        "among the rows whose true label is given."
    )


def baseline(found: Baseline) -> str:
    weak = ""
    if found.not_beaten_by:
        weak = f" That is as good as {listed(found.not_beaten_by)} with no noise added."
    rows = counted(found.documents, "test row")
    if found.texts < found.documents:
        rows += f" that hold only {counted(found.texts, 'different text')}"
    return (
        f'Always guessing the commonest class of the test set, "{shortened(found.name, 60)}", '
        f"scores {found.accuracy:.1%}.{weak} With {rows}, each "
        f"score is uncertain by up to {100 * found.sampling_error:.1f} points."
    )


def cross_validation_error(found: CrossValidationError) -> str:
    """Say how far cross-validation is from the test score, in each direction."""
    subject = f"Cross-validation on the training rows ({found.evaluation})"
    truth = "the true accuracy" if found.is_against_truth else "the clean test score"
    if found.understated and found.flattered:
        low, high = _gap(found.understated), _gap(found.flattered)
        return f"{subject} is below {truth} by {low}, and above it by {high}."
    if gap := found.understated or found.flattered:
        return f"{subject} is {'above' if gap.points > 0 else 'below'} {truth} by {_gap(gap)}."
    return f"{subject} stays within {found.widest:.1f} points of {truth}."


def _gap(gap: Gap) -> str:
    where = noise_and_level(gap.noise, gap.level)
    return f"as much as {abs(gap.points):.1f} points ({gap.model}, {where})"


def cross_validation_choice(found: CrossValidationChoice) -> str:
    """Say whether choosing a model by cross-validation gives the best one on the test set."""
    subject, worst = f"Choosing a model by {found.evaluation}", found.worst
    where = noise_and_level(worst.noise, worst.level)
    if not found.wrong:
        near = ", or one within its sampling error," if worst.points_lost else ""
        scope = where if found.settings == 1 else f"at all {found.settings} levels compared"
        return f"{subject} gives the best on the clean test set{near} {scope}."
    mistake = (
        f"gives {worst.chosen}, which is {worst.points_lost:.1f} points below {worst.best} "
        "on the clean test set."
    )
    if found.settings == 1:
        return f"{subject} {where} {mistake}"
    return (
        f"{subject} goes wrong at {found.wrong} of the {found.settings} levels compared. "
        f"At worst, {where}, it {mistake}"
    )


def noise_and_level(noise: str | None, level: float) -> str:
    """Name a noise and its level, as in "under flip at 0.2"."""
    return f"under {noise} at {level:g}" if level else "with no noise added"


def model_warning(found: caveats.ModelWarning) -> str:
    models = listed(found.models, most=None)
    return f"In {counted(found.cells, 'cell')} of {models}, {found.message}."


def missing_scores(found: caveats.MissingScores) -> str:
    cause = "The commonest cause" if found.has_other_causes else "The cause"
    return (
        f"A score is missing in {found.cells:,} of {counted(found.of, 'cell')}, and these findings "
        f"rest on the other scores. {cause}: {shortened(found.cause).removesuffix('.')}."
    )


def no_ranking(_: caveats.NoRanking) -> str:
    return "No model has a score on the test set in all of its cells, so the models are not ranked."


def not_trained(found: caveats.NotTrained) -> str:
    names = listed(found.models)
    return (
        f'This study did not train {names}. Below, "trained with" holds for the other models '
        f"only: no noise reached {names} but that of the test texts. A model that was trained on "
        "these test rows is flattered here."
    )


def one_seed(_: caveats.OneSeed) -> str:
    return (
        "Some figures rest on one seed, which cannot tell how much they would change with another "
        "draw of the noise or another training."
    )


def given_labels(_: caveats.GivenLabels) -> str:
    return (
        "All this is against your given labels, and says nothing of true accuracy. "
        "For that, see noisesweep audit."
    )
