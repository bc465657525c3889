"""`cmake --install --prefix` from a fresh clone, which has since been deleted."""

from installed import InstalledCase, Works, product


class FromSource(Works, InstalledCase):
    def install(self):
        self.prefix = product("from source")
        self.set_up_services()
