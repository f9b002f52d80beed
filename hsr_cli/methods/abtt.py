"""All-but-the-top (Mu and Viswanath 2018): remove the mean and the top principal directions."""

from hsr_cli.errors import FitError
from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.affine import AffineMap
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.model.stages import MainMap
from hsr_cli.options import FitOptions


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    moments = evidence.moments()
    components = int(options.components or max(1, round(len(moments.mean) / 100)))
    directions = moments.spectrum[1]
    if components >= directions.shape[1]:
        raise FitError(
            f"--components {components} would leave nothing: the vectors vary in "
            f"{directions.shape[1]} directions."
        )
    top = directions[:, :components]
    removal = AffineMap.removing(top, top.T, moments.mean)
    return FittedMethod(evidence.dims, [MainMap(removal)], {"components": components})
