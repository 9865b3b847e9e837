"""Planning a restore, and then applying the plan. It does not know who asked, or how the plan is shown."""
