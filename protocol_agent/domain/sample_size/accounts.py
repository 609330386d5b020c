"""What the protocol says of each design. `justification` fills in the words: each input by its name, and a few more."""

from dataclasses import dataclass

from core.text import Text


@dataclass(frozen=True)
class Account:
    aim: Text  # the hypothesis, or what is estimated
    calculation: Text  # from the assumptions to the size that the analysis needs
    hand_check: Text  # why another formula or program may give a slightly different size


_T_NOT_Z = Text("A hand calculation with the normal (z) formula gives slightly fewer subjects than the t test.")
_POOLED = Text("Formulas with an unpooled variance or an arcsine transformation give slightly different sizes.")
_NOT_WALD = Text("Textbooks often use the unpooled Wald variance, which gives a slightly different size.")
_NO_SHORTCUT = Text(
    "The power of both tests is computed together; the usual shortcut with z(β/2) overstates the size when the "
    "expected difference is not 0."
)
_FULL_QUANTILE = Text("A hand calculation with a rounded quantile, such as 1.96, may differ slightly.")
_NOT_FREEDMAN = Text("Freedman's and Lakatos's methods give slightly different numbers of events.")
_DESIGN_EFFECT = Text("Methods that allow for the number of clusters or for their unequal sizes give larger sizes.")
_SAME_HAZARD = Text(
    "The study tests the null hypothesis that the hazard of the event is the same in the treatment and control groups."
)

ACCOUNTS = {
    "two-means": Account(
        Text("The study tests the null hypothesis that the mean is the same in the treatment and control groups."),
        Text(
            "To detect a difference in means of %(difference)s, assuming a standard deviation of %(sd)s and "
            "%(allocation)s allocation, a two-sample t test with pooled variance at %(level)s needs %(needed)s for "
            "%(power)s power."
        ),
        _T_NOT_Z,
    ),
    "one-mean": Account(
        Text("The study tests the null hypothesis that the mean equals the reference value."),
        Text(
            "To detect a difference of %(difference)s from that value, assuming a standard deviation of %(sd)s, a "
            "one-sample t test at %(level)s needs %(needed)s for %(power)s power."
        ),
        _T_NOT_Z,
    ),
    "paired-means": Account(
        Text("The study tests the null hypothesis that the mean difference within pairs is zero."),
        Text(
            "To detect a mean difference of %(difference)s, assuming that the differences within pairs have a "
            "standard deviation of %(sd)s, a paired t test at %(level)s needs %(needed)s for %(power)s power."
        ),
        _T_NOT_Z,
    ),
    "anova": Account(
        Text("The study tests the null hypothesis that the mean is the same in all %(arms)s groups."),
        Text(
            "To detect an effect size (Cohen's f) of %(effect_f)s with groups of equal size, the F test of a one-way "
            "analysis of variance at a significance level of %(alpha)s needs %(needed)s for %(power)s power. This "
            "powers the overall test, not comparisons between pairs of groups."
        ),
        Text("Programs that take the variance of the means with a divisor of one less need a converted effect size."),
    ),
    "correlation": Account(
        Text("The study tests the null hypothesis that the two measurements are uncorrelated."),
        Text(
            "To detect a Pearson correlation of %(r)s, a test at %(level)s needs %(needed)s for %(power)s power, by "
            "Fisher's z transformation."
        ),
        Text("The simpler formula without the bias term may differ by a subject or two."),
    ),
    "two-proportions": Account(
        Text(
            "The study tests the null hypothesis that the outcome is equally frequent in the treatment and control "
            "groups."
        ),
        Text(
            "The outcome is expected in %(p1)s of the treatment group and %(p0)s of the control group. To detect this "
            "difference with %(allocation)s allocation, Pearson's chi-square test %(correction)s at %(level)s needs "
            "%(needed)s for %(power)s power."
        ),
        _POOLED,
    ),
    "one-proportion": Account(
        Text("The study tests the proportion of subjects with the outcome against a target value of %(p0)s."),
        Text(
            "If the true proportion is %(p1)s, a score test at %(level)s needs %(needed)s for %(power)s power to "
            "reject that value."
        ),
        Text("An exact binomial test usually needs somewhat more subjects than this normal approximation."),
    ),
    "cohort": Account(
        Text("This cohort study tests the null hypothesis that the risk is the same in the exposed and the unexposed."),
        Text(
            "The risk over the whole follow-up is expected to be %(p0)s in the unexposed, so that a relative risk of "
            "%(rr)s means a risk of %(p1)s in the exposed. To detect it with exposed and unexposed subjects in the "
            "ratio %(allocation)s, Pearson's chi-square test %(correction)s at %(level)s needs %(needed)s for "
            "%(power)s power."
        ),
        _POOLED,
    ),
    "case-control": Account(
        Text(
            "This unmatched case-control study tests the null hypothesis that the exposure is equally frequent in "
            "cases and controls."
        ),
        Text(
            "The exposure is expected in %(p0)s of controls, so that an odds ratio of %(odds_ratio)s means an "
            "exposure in %(p1)s of cases. To detect it with cases and controls in the ratio %(allocation)s, Pearson's "
            "chi-square test %(correction)s at %(level)s needs %(needed)s for %(power)s power."
        ),
        _POOLED,
    ),
    "noninferiority-means": Account(
        Text(
            "The study aims to show that the treatment is non-inferior to the control, with a margin of %(margin)s. "
            "%(better)s, so the null hypothesis is that the difference in means (treatment minus control) is "
            "%(boundary)s."
        ),
        Text(
            "Assuming a true difference of %(difference)s, a standard deviation of %(sd)s and %(allocation)s "
            "allocation, a two-sample t test at %(level)s needs %(needed)s for %(power)s power to reject it."
        ),
        _T_NOT_Z,
    ),
    "noninferiority-proportions": Account(
        Text(
            "The study aims to show that the treatment is non-inferior to the control, with a margin of %(margin)s. "
            "%(better)s, so the null hypothesis is that the difference in proportions (treatment minus control) is "
            "%(boundary)s."
        ),
        Text(
            "Assuming that the outcome occurs in %(p1)s of the treatment group and %(p0)s of the control group, with "
            "%(allocation)s allocation, the Farrington-Manning score test at %(level)s needs %(needed)s for %(power)s "
            "power to reject it."
        ),
        _NOT_WALD,
    ),
    "equivalence-means": Account(
        Text(
            "The study aims to show that the treatment and the control are equivalent. The null hypothesis is that "
            "their means differ, in either direction, by the margin of %(margin)s or more."
        ),
        Text(
            "Assuming a true difference (treatment minus control) of %(difference)s, a standard deviation of %(sd)s "
            "and %(allocation)s allocation, two one-sided t tests, each at a significance level of %(alpha)s, need "
            "%(needed)s for %(power)s power. This is the chance that the two-sided %(interval)s confidence interval "
            "lies within the margin."
        ),
        _NO_SHORTCUT,
    ),
    "equivalence-proportions": Account(
        Text(
            "The study aims to show that the treatment and the control are equivalent. The null hypothesis is that "
            "their proportions differ, in either direction, by the margin of %(margin)s or more."
        ),
        Text(
            "Assuming that the outcome occurs in %(p1)s of the treatment group and %(p0)s of the control group, with "
            "%(allocation)s allocation, two one-sided Farrington-Manning score tests, each at a significance level of "
            "%(alpha)s, need %(needed)s for %(power)s power. This is the chance that the two-sided %(interval)s "
            "confidence interval lies within the margin."
        ),
        _NO_SHORTCUT,
    ),
    "logrank": Account(
        _SAME_HAZARD,
        Text(
            "To detect a hazard ratio (treatment to control) of %(hr)s, assuming proportional hazards and "
            "%(allocation)s allocation, a log-rank test at %(level)s needs %(events)s events for %(power)s power. As "
            "%(p_event)s of all subjects are expected to have the event during the study, this takes %(needed)s."
        ),
        _NOT_FREEDMAN,
    ),
    "logrank-accrual": Account(
        _SAME_HAZARD,
        Text(
            "To detect a hazard ratio (treatment to control) of %(hr)s, assuming proportional hazards and "
            "%(allocation)s allocation, a log-rank test at %(level)s needs %(events)s events for %(power)s power. "
            "Times to the event are taken to be exponential and entry to be uniform, with a median of %(median0)s in "
            "the control group, an accrual period of %(accrual)s and a further follow-up of %(follow_up)s, all in the "
            "same unit of time. As %(p_event)s of all subjects are then expected to have the event, this takes "
            "%(needed)s."
        ),
        _NOT_FREEDMAN,
    ),
    "cluster-means": Account(
        Text(
            "Clusters are randomised 1:1 to test the null hypothesis that the mean is the same in the treatment and "
            "control groups."
        ),
        Text(
            "The study should detect a difference in means of %(difference)s, assuming a standard deviation of "
            "%(sd)s, with %(power)s power in a two-sample t test at %(level)s. Clusters of %(cluster_size)s subjects "
            "and an intracluster correlation of %(icc)s give a design effect of %(design_effect)s, which brings the "
            "size needed to %(needed)s."
        ),
        _DESIGN_EFFECT,
    ),
    "cluster-proportions": Account(
        Text(
            "Clusters are randomised 1:1 to test the null hypothesis that the outcome is equally frequent in the "
            "treatment and control groups."
        ),
        Text(
            "The study should detect a difference between %(p1)s in the treatment group and %(p0)s in the control "
            "group with %(power)s power, by Pearson's chi-square test without continuity correction at %(level)s. "
            "Clusters of %(cluster_size)s subjects and an intracluster correlation of %(icc)s give a design effect of "
            "%(design_effect)s, which brings the size needed to %(needed)s."
        ),
        _DESIGN_EFFECT,
    ),
    "prevalence": Account(
        Text("The study estimates a prevalence and tests no hypothesis."),
        Text(
            "If the prevalence is %(prevalence)s, a two-sided %(confidence)s Wald confidence interval that extends "
            "%(precision)s on either side of the estimate needs a simple random sample of %(needed)s, %(population)s."
        ),
        _FULL_QUANTILE,
    ),
    "diagnostic": Account(
        Text("The study estimates diagnostic accuracy in consecutive subjects and tests no hypothesis."),
        Text(
            "The test is expected to have %(accuracy)s, and %(prevalence)s of those enrolled to have the condition. "
            "For a two-sided %(confidence)s Wald confidence interval to extend no more than %(precision)s on either "
            "side of each estimate, the study needs %(needed)s."
        ),
        _FULL_QUANTILE,
    ),
    "roc-auc": Account(
        Text(
            "The study tests the null hypothesis that the area under the ROC curve is 0.5, which is no better than "
            "chance."
        ),
        Text(
            "To detect an area of %(auc)s with cases and controls in the ratio %(allocation)s, assuming binormal test "
            "results, a test at %(level)s needs %(needed)s for %(power)s power."
        ),
        Text("Hanley and McNeil's variance gives a slightly different size."),
    ),
    "simon": Account(
        Text(
            "This single-arm trial tests the null hypothesis that the response rate is at most %(p0)s, at %(level)s "
            "and with %(power)s power if the true rate is %(p1)s."
        ),
        Text(
            "It uses %(criterion)s. %(rule)s By the binomial distribution, the type I error is %(exact_alpha)s and "
            "the power %(exact_power)s. If the true rate is %(p0)s, the chance of stopping after the first stage is "
            "%(early_stop)s and the expected number of evaluable patients is %(expected_size)s."
        ),
        Text("The search covered designs of up to 150 patients; a program with another limit may choose differently."),
    ),
}
