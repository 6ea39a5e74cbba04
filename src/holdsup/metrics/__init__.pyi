from .by_site import report_metrics_by_site as report_metrics_by_site
from .study import SiteStudy as SiteStudy, study_sites as study_sites
from .workers import Workers as Workers
