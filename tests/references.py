"""Each method as its paper prints it, in float64 and in memory."""

import numpy as np
import regex
from helpers import STOP

EMOTICONS = {":)", ":(", ";)", ":/", ":-)"}


def paper_residual(predictors, targets, alpha):
    """Steps 1.1 and 1.2 of Algorithm 1, with words as columns."""
    x, y = predictors.T.astype(np.float64), targets.T.astype(np.float64)
    weights = np.linalg.inv(x.T @ x + alpha * np.eye(x.shape[1])) @ x.T @ y
    return (y - x @ weights).T


def is_punctuation(key):
    """The paper's vocabulary has none. docs/methods.md gives it the stop words' map."""
    text = key.decode(errors="replace") if isinstance(key, bytes) else key
    return bool(regex.fullmatch(r"\p{P}{1,3}", text)) and text not in EMOTICONS


def paper_hsr(keys, values, alpha=50, alpha_stop=None, stop=STOP, ranked=None, fit=paper_residual):
    is_stop = np.array([key in stop for key in keys])
    rows = {key: row for row, key in enumerate(keys)}
    ordered = dict.fromkeys([*(ranked or []), *keys])
    content = [rows[key] for key in ordered if key in rows and key not in stop][:1000]
    result = np.empty(values.shape)
    result[~is_stop] = fit(values[is_stop], values[~is_stop], alpha)
    empty = is_stop | [is_punctuation(key) for key in keys]
    result[empty] = fit(values[content], values[empty], alpha_stop or alpha)
    return result


def appendix_residual(predictors, targets, alpha):
    from sklearn.neural_network import MLPRegressor

    network = MLPRegressor(hidden_layer_sizes=(100,), alpha=alpha, random_state=0)
    return targets - network.fit(predictors.T, targets.T).predict(predictors.T).T


def abtt(values, components):
    centred = values - values.mean(axis=0)
    top = np.linalg.svd(centred, full_matrices=False)[2][:components]
    return centred - centred @ top.T @ top


def conceptor_negation(values):
    correlation = values.T @ values / len(values)
    identity = np.eye(len(correlation))
    conceptor = correlation @ np.linalg.inv(correlation + identity / 2**2)
    return values @ (identity - conceptor).T


def search_beta(values):
    centred = values - values.mean(axis=0)
    left, singular, right = np.linalg.svd(centred / np.sqrt(len(values)), full_matrices=False)
    w = singular**2

    def alignment(beta):
        return np.log((w ** (1 + beta)).sum() / np.sqrt((w**2).sum() * (w ** (2 * beta)).sum()))

    def curvature(beta, h=1e-3):
        return alignment(beta + h) - 2 * alignment(beta) + alignment(beta - h)

    beta = min(np.linspace(0.5, 1, 501), key=curvature)
    return np.sqrt(len(values)) * (left * singular**beta) @ right


def rank_frequencies(rows):
    return 1 / (np.arange(1, rows + 1) + 2.7)


def zipfian_whitening(values, frequencies):
    p = frequencies / frequencies.sum()
    centred = values - p @ values
    _, singular, right = np.linalg.svd(np.sqrt(p)[:, None] * centred, full_matrices=False)
    return centred @ right.T / singular @ right


def unit(values):
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def hsr_plus(keys, values, ranks=None):
    """The five lines of docs/methods.md."""
    from scipy.linalg import fractional_matrix_power as power

    u, d = unit(values), values.shape[1]
    r = np.arange(1, len(u) + 1) if ranks is None else np.array(ranks)
    p, nu, identity = (r + 2.7) ** -0.75, min(1, d / 300), np.eye(d)
    mu, spread = np.average(u, 0, p), np.cov(u.T, aweights=p)
    spread *= d / np.trace(spread)
    top = np.argsort(r)[:5000]
    z = unit((u[top] - mu) @ power(spread + nu**2 * identity, -0.5))
    e = u[top] - u[top][np.argsort(-z @ z.T)[:, 1:9]].mean(axis=1)
    noise = e.T * p[top] @ e
    noise *= d / np.trace(noise)
    y = (u - mu) @ power(spread + 2 * nu * noise + nu**2 * identity, -0.5)
    h = np.linalg.norm(paper_residual(u[[key in STOP for key in keys]], u, 2), axis=1)
    rank = dict(zip(keys, r, strict=True))
    r = np.array([min(rank[key], rank.get(key.lower(), np.inf), 10_000) for key in keys])
    return unit(y) * (np.sqrt(d * h) * np.log(1 + r) / np.log(10_001))[:, None]
