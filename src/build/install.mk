# install, uninstall and dist.

.PHONY: install uninstall dist

HEADERS += include/tchol.h include/tchol.f90
ALL_LIBRARIES := libtchol $(addprefix libtchol_,lapack cuda mpi scalapack)
# pkg-config has an entry for each that a program links: tchol-lapack for libtchol_lapack.
package_of = $(subst _,-,$(1:lib%=%))
PKG_CONFIG_DIR = $(DESTDIR)$(LIBDIR)/pkgconfig
CMAKE_DIR = $(DESTDIR)$(LIBDIR)/cmake/tchol

# $(1): a template. $(2): the file to write. $(3): the library that it is about.
configure = PREFIX="$(call absolute,$(PREFIX))" LIBDIR="$(call absolute,$(LIBDIR))" SYSTEM=$(SYSTEM) VERSION=$(VERSION) \
    INCLUDEDIR="$(call absolute,$(INCLUDEDIR))" SHARED_DIR="$(call absolute,$(SHARED_DIR))" ABI=$(ABI) LIBS="$(LIBS)" \
    sh src/build/configure.sh src/build/$(1) "$(2)" $(3)

# The blank line makes each library's steps recipe lines of their own.
define install_shared
	install -m 755 $(BUILD)/$(call shared_file,$(1)) "$(DESTDIR)$(SHARED_DIR)"
	$(Q)$(call install_names,$(1),"$(DESTDIR)$(LIBDIR)")
	$(if $(filter %_cuda,$(1)),,$(Q)$(call configure,tchol.pc.in,$(PKG_CONFIG_DIR)/$(package_of).pc,$(1)))

endef

install: all
	install -d "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(SHARED_DIR)" "$(PKG_CONFIG_DIR)" "$(CMAKE_DIR)"
	install -m 644 $(HEADERS) "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(STATIC_LIBRARIES:%=$(BUILD)/%.a) "$(DESTDIR)$(LIBDIR)"
	$(foreach name,$(SHARED_LIBRARIES),$(call install_shared,$(name)))
	install -m 644 src/build/tchol-targets.cmake "$(CMAKE_DIR)"
	$(Q)$(call configure,tchol-config.cmake.in,$(CMAKE_DIR)/tchol-config.cmake)
	$(Q)$(call configure,tchol-config-version.cmake.in,$(CMAKE_DIR)/tchol-config-version.cmake)
	$(Q)if [ $(SYSTEM) = linux ] && [ -z "$(DESTDIR)" ] && [ -w /etc/ld.so.cache ]; then ldconfig; fi

installed_files = "$(DESTDIR)$(SHARED_DIR)/$(shared_file)" "$(DESTDIR)$(SHARED_DIR)/$(loaded_name)" \
    "$(DESTDIR)$(LIBDIR)/$(linked_name)" "$(DESTDIR)$(LIBDIR)/$(1).a" "$(PKG_CONFIG_DIR)/$(package_of).pc"

uninstall:
	rm -f $(patsubst include/%,"$(DESTDIR)$(INCLUDEDIR)/%",$(wildcard include/*))
	rm -f $(foreach name,$(ALL_LIBRARIES),$(call installed_files,$(name)))
	rm -rf "$(CMAKE_DIR)"

dist:
	tar czf tchol-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude=__pycache__ \
	    --transform 's|^|tchol-$(VERSION)/|' Makefile CMakeLists.txt README.md CHANGELOG.md CITATION.cff LICENSE \
	    $(wildcard pyproject.toml) include src tests bench docs
