"""SGD on general objectives

The general theory that opens the note 随机梯度下降初步 (an introduction to SGD), in its lines 13 to 26, and the
classical rates that follow from its assumptions. F is any function of its class, and the rates hold at every time.
"""

SECTIONS = ("robbins_monro", "objectives", "rates", "finite_sums", "methods")
