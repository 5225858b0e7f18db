planner_sources = files('profile.c')
