import numpy as np


def scale(value):
    return value * 3


def callbacks():
    return np.frompyfunc(scale, 1, 1)(np.arange(50)).sum()


def main():
    matrix = np.random.default_rng(1).random((20, 20))
    try:
        np.linalg.inv(np.zeros((2, 2)))
    except np.linalg.LinAlgError as error:
        problem = str(error)
    return repr([callbacks(), np.linalg.det(matrix), np.fft.fft(matrix[0])[1], np.sort(matrix[1]), problem])
