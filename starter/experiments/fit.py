"""用最小二乘法拟合多项式。experiments/ 里的每个脚本都是一个实验。"""

import matplotlib.pyplot as plt
import numpy as np

import report

# CSV、TSV 和 xlsx 都能读；数据一变，本实验就会重新运行。
points = report.read_table("data/points.csv")
x, y = points["x"], points["y"]


def rmse(degree):
    """给定次数的多项式在这些点上的均方根误差。"""
    fitted = np.polyval(np.polyfit(x, y, degree), x)
    return np.sqrt(np.mean((y - fitted) ** 2))


slope, intercept = np.polyfit(x, y, 1)
errors = [{"degree": d, "rmse": rmse(d)} for d in report.params()["degrees"]]

# 记下的值在模板里叫 results.fit.slope 等等。
report.record(count=len(points), slope=slope, intercept=intercept, errors=errors)

plt.plot(x, slope * x + intercept, label="拟合直线")
plt.plot(x, y, "o", label="数据点")
plt.xlabel("$x$")
plt.ylabel("$y$")
plt.legend()
report.figure("line")  # 在模板里叫 fit/line
