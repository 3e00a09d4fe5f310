"""Set up a search from a run's settings, run it, and make a model of what it found."""

from dataclasses import replace
from functools import partial

from fitwright.compute.clock import Clock
from fitwright.errors import SettingError
from fitwright.learners.registry import is_own
from fitwright.model.decisions import warn_of
from fitwright.search import planner
from fitwright.search.blend import MOST_SCORES
from fitwright.search.ensemble import Ensemble
from fitwright.search.journal import Journal
from fitwright.search.leaderboard import Scoreboard
from fitwright.search.proposals import Tuner
from fitwright.search.search import Plan, Search
from fitwright.search.standing import Judge, Standing
from fitwright.supervised import budget
from fitwright.supervised.assembling import Fitted, Trained, assemble
from fitwright.supervised.choices import Choices, choose
from fitwright.supervised.limiting import limits_of, within_limits
from fitwright.supervised.prepared import Prepared
from fitwright.supervised.progress import Progress, Watcher
from fitwright.supervised.search_notes import search_notes


def search_for(
    run: Prepared, clock: Clock, watch: Watcher, journal: Journal, take: str | None
) -> Trained:
    _refuse_unfit_ensemble(run)
    folds, earlier_fits = run.problem.folds, sum(len(trial.fits) for trial in journal.trials)
    clock.reserve(_closing_seconds(run))
    choices = choose(run.problem, run.recipe, run.dataset.inputs.own)
    warn_of(choices.decisions)
    judge = _judge(run) if take is None else Judge(run.problem, "single")
    board = Scoreboard(
        lambda depth, raw: run.score(folds.positions(depth), raw), run.scorer.main.higher_is_better
    )

    def show(search: Search) -> None:
        entries = partial(board.entries, search.trials, search.standing, is_over=False)
        watch(Progress(search.stage, clock, run.scorer.name, entries))

    plan = _plan(run, choices, judge, clock.budget, len(journal.trials))
    search = Search(plan, judge, journal, run.executor, clock, show)
    journal.begin({"rows": folds.rows, "fingerprint": run.fingerprint}, folds)

    def assembled(ensemble: Ensemble) -> Trained:
        standing = search.standing
        raw = judge.honest_scores(standing) + ensemble.corrections
        fitted = Fitted(
            ensemble,
            board.entries(search.trials, standing, is_over=True),
            search_notes(search, ensemble.parts, run, earlier_fits, take),
            validated=(folds.positions(standing.depth), raw),
            trials=run.recipe.search.trials and plan.most_trials,
        )
        return assemble(replace(run, decisions=run.decisions + choices.decisions), fitted)

    trained = assembled(planner.run(search) if take is None else planner.take(search, take))
    journal.trials = search.trials
    return within_limits(search, run, trained, assembled) if judge.limits else trained


def _closing_seconds(run: Prepared) -> float:
    """To score the blend honestly, and to tune its threshold."""
    folds = run.problem.folds
    scored = min(folds.rows_in(folds.count) * run.problem.objective.width, MOST_SCORES)
    return 0.05 + 2.5e-6 * scored + (0.3 if run.ruling.tuned_for else 0)


def _judge(run: Prepared) -> Judge:
    # A metric that the threshold is tuned for has had its say.
    is_steering = is_own(run.scorer.setting) and run.ruling.tuned_for is not run.scorer.main
    merit = run.merit if is_steering else None
    return Judge(run.problem, run.recipe.search.ensemble, limits_of(run), merit)


def _plan(run: Prepared, choices: Choices, judge: Judge, seconds: float, earlier: int) -> Plan:
    settings = run.recipe.search

    def is_good_enough(standing: Standing) -> bool:
        positions = run.problem.folds.positions(standing.depth)
        wanted = run.scorer.main.merit(settings.stop_at_score)
        return run.merit(positions, judge.honest_scores(standing)) >= wanted

    return Plan(
        portfolio=choices.candidates,
        starter=choices.starter,
        probe=choices.probe,
        tuner=Tuner(settings.tuning, choices.space, run.problem.seed),
        most_trials=earlier + budget.most_trials(settings, seconds, run.executor.slots),
        patience=budget.patience(settings),
        fit_bytes=run.allocation.fit_bytes,
        needs_all_folds=run.recipe.validation.folds is not None,
        features=choices.features,
        is_good_enough=None if settings.stop_at_score is None else is_good_enough,
    )


def _refuse_unfit_ensemble(run: Prepared) -> None:
    settings, problem, fix = run.recipe.search, run.problem, "Choose another search.ensemble."
    if settings.ensemble == "bagging" and problem.folds.method == "time":
        raise SettingError(f"A bag of time folds would never learn the latest rows. {fix}")
    obstacles = {
        "time folds or a validation table": problem.folds.ends is not None,
        "objective.monotonic": problem.slopes is not None,
        "a limit on size or prediction time": settings.has_limits,
    }
    for obstacle, is_there in obstacles.items():
        if is_there and settings.ensemble == "stacking":
            raise SettingError(f"Stacking cannot be used with {obstacle}. {fix}")
