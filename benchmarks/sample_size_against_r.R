# Reads [{design, inputs}] and prints, for each, R's group sizes and then its events or stages; [] without the package.
# Needs jsonlite, clinfun, epiR, gsDesign, Hmisc, pROC, pwr and rpact.

up <- function(x) ceiling(x - 1e-9)

t_one <- function(v, type) {
  power.t.test(delta = abs(v$difference), sd = v$sd, sig.level = v$alpha / v$sides, power = v$power, type = type,
               alternative = "one.sided", tol = 1e-10)$n
}
t_two <- function(v, distance, level) {
  x <- rpact::getSampleSizeMeans(alternative = distance, stDev = v$sd, alpha = level, beta = 1 - v$power,
                                 allocationRatioPlanned = v$ratio)
  c(x$nFixed1, x$nFixed2)
}
chi_square <- function(v, p1, k) {
  level <- 2 * v$alpha / v$sides
  if (identical(v$correction, "fleiss")) {
    return(clinfun::CPS.ssize(v$p0, p1, alpha = level, power = v$power, r = k)[2:1])
  }
  Hmisc::bsamsize(p1, v$p0, k / (1 + k), level, v$power)
}
both_tests <- function(v, power) {
  surplus <- function(n) power(n, 1) + power(n, -1) - 1 - v$power
  c(v$ratio, 1) * uniroot(surplus, c(2 / min(v$ratio, 1), 1e7), tol = 1e-9)$root
}
clustered <- function(v, sizes) {
  m <- v$`cluster-size`
  up(up(sizes * (1 + (m - 1) * v$icc)) / m) * m
}

size <- function(design, v) {
  k <- v[["ratio"]]
  shares <- c(k, 1) / (1 + k)
  sign <- if (identical(v$better, "lower")) -1 else 1
  switch(design,
    "two-means" = t_two(v, abs(v$difference), v$alpha / v$sides),
    "one-mean" = t_one(v, "one.sample"),
    "paired-means" = t_one(v, "paired"),
    "anova" = rep(pwr::pwr.anova.test(v$arms, f = v$`effect-f`, sig.level = v$alpha, power = v$power)$n, v$arms),
    "correlation" = pwr::pwr.r.test(r = abs(v$r), sig.level = v$alpha / v$sides, power = v$power,
                                    alternative = "greater")$n,
    "two-proportions" = chi_square(v, v$p1, k),
    "cohort" = chi_square(v, v$rr * v$p0, k),
    "case-control" = chi_square(v, plogis(qlogis(v$p0) + log(v$`odds-ratio`)), 1 / v$`controls-per-case`),
    "one-proportion" = rpact::getSampleSizeRates(groups = 1, thetaH0 = v$p0, pi1 = v$p1, alpha = v$alpha / v$sides,
                                                 beta = 1 - v$power)$nFixed,
    "noninferiority-means" = t_two(v, v$margin + sign * v$difference, v$alpha),
    "noninferiority-proportions" =
      shares * gsDesign::nBinomial(v$p1, v$p0, v$alpha, 1 - v$power, delta0 = -sign * v$margin, ratio = 1 / k),
    "equivalence-means" = both_tests(v, function(n, side) {
      pwr::pwr.t2n.test(k * n, n, (v$margin + side * v$difference) / v$sd, v$alpha, alternative = "greater")$power
    }),
    "equivalence-proportions" = both_tests(v, function(n, side) {
      p <- if (side == 1) c(v$p1, v$p0) else c(v$p0, v$p1)
      gsDesign::nBinomial(p[1], p[2], v$alpha, delta0 = -v$margin, ratio = k^-side, n = n * (1 + k))
    }),
    "logrank" = c(shares / v$`p-event`, 1) * gsDesign::nEvents(v$hr, v$alpha / v$sides, 1 - v$power, ratio = k),
    "logrank-accrual" = {
      x <- rpact::getSampleSizeSurvival(alpha = v$alpha / v$sides, beta = 1 - v$power, hazardRatio = v$hr,
                                        lambda2 = log(2) / v$median0, accrualTime = c(0, v$accrual),
                                        followUpTime = v$`follow-up`, allocationRatioPlanned = k)
      c(x$nFixed1, x$nFixed2, x$eventsFixed)
    },
    "cluster-means" = clustered(v, rep(t_one(v, "two.sample"), 2)),
    "cluster-proportions" = clustered(v, chi_square(v, v$p1, 1)),
    "prevalence" = epiR::epi.sssimpleestb(N = c(v$population, NA)[1], Py = v$prevalence, epsilon = v$precision,
                                          error = "absolute", se = 1, sp = 1, nfractional = TRUE,
                                          conf.level = v$confidence),
    "diagnostic" = epiR::epi.ssdxsesp(se = v$sensitivity, sp = v$specificity, Py = v$prevalence, epsilon = v$precision,
                                      error = "absolute", nfractional = TRUE, conf.level = v$confidence)$total.n,
    "roc-auc" = {
      x <- pROC::power.roc.test(auc = v$auc, sig.level = v$alpha, power = v$power, kappa = v$`controls-per-case`,
                                alternative = c("one.sided", "two.sided")[v$sides])
      c(x$ncases, x$ncontrols)
    },
    "simon" = {
      found <- clinfun::ph2simon(v$p0, v$p1, v$alpha, 1 - v$power, nmax = 150)$out
      found[if (v$criterion == "minimax") 1 else which.min(found[, "EN(p0)"]), c("n", "n1", "r1", "n", "r")]
    }
  )
}

answer <- function(case) {
  tryCatch(unname(up(suppressWarnings(suppressMessages(size(case$design, case$inputs))))),
           packageNotFoundError = function(error) list())
}
cat(jsonlite::toJSON(lapply(jsonlite::fromJSON(readLines(file("stdin"), warn = FALSE), simplifyVector = FALSE), answer)))
