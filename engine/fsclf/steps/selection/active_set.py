"""The exact minimum of a quadratic under a lasso penalty, which sparse PCA and the lasso path both need."""

import numpy as np

ROUNDING = 1e-13
STEPS_PER_COEFFICIENT = 20  # a limit that only a cycle of rounding errors could reach


def minimise_quadratic(hessian: np.ndarray, linear: np.ndarray, penalty: float, start: np.ndarray) -> np.ndarray:
    """The b of least `b' hessian b / 2 - linear' b + penalty |b|_1`, searched for from `start`.

    Once the coefficients that are not zero (the active ones) and their signs are known, the minimum is the solution
    of a linear system. So guess them, solve, and mend the guess, as in Lee and others' feature-sign search (2007).
    """
    coefficients, signs = start.copy(), np.sign(start)
    for _ in range(STEPS_PER_COEFFICIENT * len(start)):
        active = signs.nonzero()[0]
        goal = np.linalg.solve(hessian.take(active, 0).take(active, 1), linear[active] - penalty * signs[active])
        crossing = goal * signs[active] < 0
        if crossing.any():  # go only as far as the first zero, and let that coefficient leave
            current = coefficients[active]
            distances = current[crossing] / (current[crossing] - goal[crossing])
            nearest = distances.min()
            coefficients[active] = current + nearest * (goal - current)
            leaving = active[crossing][distances == nearest]
            coefficients[leaving] = signs[leaving] = 0
            continue
        coefficients[active] = goal
        descent = linear - hessian @ coefficients
        entering = (signs == 0) & (np.abs(descent) > penalty + ROUNDING)
        if not entering.any():
            break
        signs[entering] = np.sign(descent[entering])
    return coefficients
