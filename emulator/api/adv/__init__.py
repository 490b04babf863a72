"""The high-level calls, apart from Matmul."""

from emulator.api.adv.elementwise import *
from emulator.api.adv.functions import QuantConfig, axpy, exp, quant, swiglu
from emulator.api.adv.rows import SoftmaxConfig, SoftMaxShapeInfo, rmsnorm, softmax, softmax_flash_v2
from emulator.api.adv.sorting import concat, extract
from emulator.api.adv.tiling import RmsNormTiling, SoftmaxTiling
