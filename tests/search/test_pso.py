import numpy as np
import pytest
from toys import Linear, attack_given

from wordflip.search.pso import ParticleSwarm, Swarm


class Draws:
    """A random generator that always draws the same number."""

    def __init__(self, value):
        self.value = value

    def random(self, shape):
        return np.full(shape, self.value)


def two_particles():
    return Swarm(
        points=np.array([[1, 0, 2, 0], [1, 3, 0, 0]]),
        velocity=np.array([[1.0, -1.0, 0.0, 2.0], [0.0, 0.0, 0.0, 0.0]]),
        fitness=np.array([0.1, 0.4]),
        best_points=np.array([[1, 0, 1, 4], [1, 3, 0, 0]]),
        best_fitness=np.array([0.2, 0.4]),
    )


def test_a_step_matches_the_hand_computation():
    swarm = two_particles()
    # At step 10 of 20, inertia and both chances to move are 0.5; the pulls are -2, 0, 2 and 0.
    ParticleSwarm().move(swarm, 10, Draws(0.45))
    assert swarm.velocity[0] == pytest.approx([0.5 - 3, -0.5, 3, 1])
    # Only the last two words are copied: from the particle's own best, then from the leader.
    assert swarm.points.tolist() == [[1, 0, 0, 0], [1, 3, 0, 0]]


def test_the_literal_equations_reward_agreement():
    swarm = two_particles()
    ParticleSwarm(literal=True).move(swarm, 10, Draws(0.99))
    assert swarm.velocity[0] == pytest.approx([0.5 + 1, -0.5, -1, 1])


def test_lasting_disagreement_drives_velocity_to_twice_its_scale():
    swarm = two_particles()
    for _ in range(40):
        ParticleSwarm().move(swarm, 10, Draws(0.99))
    assert swarm.velocity[0, 2] == pytest.approx(6)
    assert swarm.velocity[0, 0] == pytest.approx(-6)


def test_bests_only_rise_and_are_copies():
    swarm = two_particles()
    swarm.record(np.array([0.3, 0.4]))
    swarm.points[:] = 9
    swarm.record(np.array([0.3, 0.1]))
    assert swarm.best_fitness.tolist() == [0.3, 0.4]
    assert swarm.best_points.tolist() == [[1, 0, 2, 0], [1, 3, 0, 0]]


def test_the_papers_rule_counts_a_flip_over_the_cap_as_a_failure():
    row = {"text": "a b c d e f", "label": "good", "substitutes": {0: ["x"], 1: ["y"]}}
    model = Linear({"x": -1.5, "y": -1.5}, 2.0)
    (record,) = attack_given(model, [row], search="pso", cap_afterwards=True).results
    assert "x y c d e f" in model.asked
    assert (record.outcome, record.adversarial) == ("not_found", None)
    assert "more than the cap" in record.reason
