"""What the masked language model says about each substitute, in two passes over a passage.

The first pass costs the same for any number of substitutes. The second costs a token or three for
each, and is spent on those that the first leaves in the running.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordflip.substitutes.candidates import Candidate
from wordflip.substitutes.fit.canvas import Answer, Canvas, MaskedModel
from wordflip.substitutes.fit.passages import Passage, Site, encode
from wordflip.text.closed_class import DETERMINERS, OBJECT_PRONOUNS, PREPOSITIONS

# Words that are masked in the same copy of a passage have at least this many tokens between them.
_MASK_GAP = 3
_FRAME_REACH = 4
_GOVERNED = PREPOSITIONS | {"that", "whether", "if", "like"}


@dataclass(slots=True)
class Option:
    """A candidate at a site, and the evidence gathered on it so far."""

    candidate: Candidate
    evidence: dict[str, float]
    ids: list[int] = field(default_factory=list)


Options = list[list[Option]]  # for each site of a passage


def skim(model: MaskedModel, passages: Sequence[Passage], options: Sequence[Options]) -> None:
    """Add each option's log chance where the original stands, and where it is masked."""
    drawn = [_draw_masks(passage, model.tokenizer.mask_token_id) for passage in passages]
    answers = model.answer([canvas for canvas, _ in drawn])
    for passage, by_site, (_, rows), answer in zip(passages, options, drawn, answers, strict=True):
        for site, found, (seen_row, masked_row) in zip(passage.sites, by_site, rows, strict=True):
            seen, masked = answer.log_chances[seen_row], answer.log_chances[masked_row]
            own = passage.ids[site.pieces.start]
            about_site = {
                "original_seen": float(seen[own]),
                "original_masked": float(masked[own]),
                "original_split": float(len(site.pieces) > 1),
                "entropy": -float(np.exp(masked) @ masked),
            }
            spelt = [site.space + option.candidate.word for option in found]
            for option, ids in zip(found, encode(model.tokenizer, spelt), strict=True):
                option.ids = ids
                option.evidence |= about_site | {
                    "seen": float(seen[ids[0]]),
                    "masked": float(masked[ids[0]]),
                    "split": float(len(ids) > 1),
                }


def _draw_masks(passage: Passage, mask: int) -> tuple[Canvas, list[tuple[int, int]]]:
    """The passage as it is, then a few copies that between them mask every site."""
    canvas = Canvas()
    canvas.add(passage.ids)
    copies: list[list[Site]] = []
    for site in passage.sites:
        free = (c for c in copies if site.pieces.start - c[-1].pieces.stop >= _MASK_GAP)
        if (copy := next(free, None)) is None:
            copies.append(copy := [])
        copy.append(site)
    masked_at = {}
    for copy in copies:
        ids, cursor = list[int](), 0
        for site in copy:
            ids += passage.ids[cursor : site.pieces.start]
            masked_at[site.pieces.start] = len(canvas.ids) + len(ids)
            ids.append(mask)
            cursor = site.pieces.stop
        canvas.add(ids + passage.ids[cursor:])
    starts = [site.pieces.start for site in passage.sites]
    return canvas, [(canvas.ask(start), canvas.ask(masked_at[start])) for start in starts]


def probe(model: MaskedModel, passages: Sequence[Passage], options: Sequence[Options]) -> None:
    """Add how near each option's state in context is to the original's, and its `frame`.

    `frame` is the fall in the log chance of the function word that follows: "listen to" becomes
    "hear to". It is 0 where no such word follows.
    """
    jobs = [
        _Probes(passage, by_site, model.tokenizer.mask_token_id)
        for passage, by_site in zip(passages, options, strict=True)
        if any(by_site)
    ]
    for job, answer in zip(jobs, model.answer([job.canvas for job in jobs]), strict=True):
        job.record(answer)


class _Probes:
    def __init__(self, passage: Passage, options: Options, mask: int) -> None:
        self.canvas = Canvas()
        self._ids, self._mask = passage.ids, mask
        self._spans: list[tuple[Option, range, range]] = []
        self._frames: list[tuple[Option, int, int, int]] = []
        context = self.canvas.add(passage.ids)
        for site, found in zip(passage.sites, options, strict=True):
            others = [index for index in context if index not in site.pieces]
            for option in found:
                span = self.canvas.add(option.ids, site.pieces.start, others)
                self._spans.append((option, span, site.pieces))
            if found and _governs(site):
                self._add_frames(site, found)

    def _add_frames(self, site: Site, options: list[Option]) -> None:
        """A window that has seen neither the word nor its follower, shared by all the options."""
        ids, start, stop = self._ids, site.pieces.start, site.pieces.stop
        left = [ids[0], *ids[max(1, start - _FRAME_REACH) : start]]
        # What comes later stays masked too, or it would give the follower away: "... ? find".
        window = self.canvas.add([*left, *[self._mask] * 4, *ids[-2:]])
        around = [*window[: len(left)], *window[len(left) + 2 :]]

        def ask_follower(word: Sequence[int]) -> int:
            position = max(0, len(left) + 1 - len(word))
            return self.canvas.ask(self.canvas.add([*word, self._mask], position, around)[-1])

        own = ask_follower(ids[start:stop])
        self._frames += [(option, ask_follower(option.ids), own, ids[stop]) for option in options]

    def record(self, answer: Answer) -> None:
        for option, span, own_span in self._spans:
            shallow, middle, deep = _cosines(answer.states[:, span], answer.states[:, own_span])
            option.evidence |= {"shallow": shallow, "middle": middle, "deep": deep, "frame": 0.0}
        for option, row, own_row, follower in self._frames:
            fall = answer.log_chances[own_row, follower] - answer.log_chances[row, follower]
            option.evidence["frame"] = max(0.0, float(fall))


def _governs(site: Site) -> bool:
    follower = site.after[0] if site.after else ""
    if site.word.pos == "verb":
        return follower in _GOVERNED | DETERMINERS | OBJECT_PRONOUNS
    # Any noun can take "of".
    return (
        site.word.pos != "adv"
        and follower in _GOVERNED
        and (site.word.pos, follower) != ("noun", "of")
    )


def _cosines(states: np.ndarray[Any, Any], others: np.ndarray[Any, Any]) -> list[float]:
    """At each depth, between the two words' mean pieces."""
    one, two = states.sum(axis=1), others.sum(axis=1)
    cosines = (one * two).sum(axis=1) / np.sqrt((one * one).sum(axis=1) * (two * two).sum(axis=1))
    return list(cosines.tolist())
