"""The names that `--strategy` takes, such as "default", "svm" or "tree:data,size=9"."""

from typing import Any

from pydantic import ValidationError

from er_pipeline.errors import InputError, did_you_mean
from er_pipeline.settings.alias import AliasSettings
from er_pipeline.settings.model import Settings
from er_pipeline.settings.schema import keys_of

DEFAULT, RANDOM = "default", "random"
_KEYS = keys_of(AliasSettings)
CLASSIFIERS = _KEYS.pop("classifier").choices


def with_strategy(settings: Settings, strategy: str | None) -> Settings:
    """A strategy replaces `[model.alias]` and `review.choice`. None leaves them as they are."""
    if strategy is None:
        return settings
    name, *options = strategy.casefold().replace("-", "_").replace(":", ",").replace(" ", "").split(",")
    options = [option for option in options if option]
    try:
        if name not in (names := [DEFAULT, RANDOM, *CLASSIFIERS]):
            raise InputError(f'"{name}" is not known. {did_you_mean(name, names)}')
        if name not in CLASSIFIERS and options:
            raise InputError(f'only {", ".join(CLASSIFIERS)} take options, as in "tree:data,size=9".')
        alias = _alias(name, [option for option in options if option != RANDOM]) if name in CLASSIFIERS else None
    except InputError as error:
        raise InputError(f'--strategy "{strategy}": {error}') from None
    choice = RANDOM if RANDOM in (name, *options) else "active"
    return settings.model_copy(
        update={
            "model": settings.model.model_copy(update={"alias": alias}),
            "review": settings.review.model_copy(update={"choice": choice}),
        }
    )


def strategy_of(settings: Settings) -> str:
    """The name that gives these settings."""
    alias, at_random = settings.model.alias, settings.review.choice == RANDOM
    if alias is None:
        return RANDOM if at_random else DEFAULT
    chosen = alias.model_dump(exclude_defaults=True, exclude={"classifier"})
    options = [*(f"{key}={value}" for key, value in chosen.items()), *[RANDOM] * at_random]
    return f"{alias.classifier}:{','.join(options)}".removesuffix(":")


def _alias(classifier: str, options: list[str]) -> AliasSettings:
    values: dict[str, Any] = {"classifier": classifier}
    for key, value in map(_key_and_value, options):
        if values.setdefault(key, value) != value:
            raise InputError(f'{key} is both "{values[key]}" and "{value}". Leave one out.')
    try:
        return AliasSettings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        if choices := _KEYS[key].choices:
            raise InputError(f"{key}={values[key]} is not known. {did_you_mean(values[key], choices)}") from None
        raise InputError(f"{key}={values[key]} should be a whole number from 1.") from None


def _key_and_value(option: str) -> tuple[str, str]:
    """A value can stand alone if only one key takes it."""
    key, equals, value = option.partition("=")
    if equals and key in _KEYS:
        return key, value
    if equals:
        raise InputError(f'"{key}" is not an option. {did_you_mean(key, _KEYS)}')
    owners = [name for name, owner in _KEYS.items() if option in owner.choices]
    if len(owners) == 1:
        return owners[0], option
    if owners:
        raise InputError(f"say which is meant: {' or '.join(f'{owner}={option}' for owner in owners)}.")
    known = [RANDOM, *(word for name, owner in _KEYS.items() for word in owner.choices or [f"{name}=N"])]
    raise InputError(f'"{option}" is not an option. {did_you_mean(option, known)}')
