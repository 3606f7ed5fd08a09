# install, uninstall and dist.

.PHONY: install uninstall dist

HEADERS += include/tchol.h
CMAKE_DIR = $(DESTDIR)$(LIBDIR)/cmake/tchol
configure = sed -e 's|@VERSION@|$(VERSION)|; s|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|' \
    -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' src/build/$(1).in > "$(2)/$(1)" && chmod 644 "$(2)/$(1)"

install: all
	install -d "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(LIBDIR)/pkgconfig" "$(CMAKE_DIR)"
	install -m 644 $(HEADERS) "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(BUILD)/libtchol.a "$(DESTDIR)$(LIBDIR)"
	$(Q)set -e; for name in $(SHARED_LIBRARIES); do \
	    install -v -m 755 $(BUILD)/$$name.so.$(VERSION) "$(DESTDIR)$(LIBDIR)"; \
	    ln -sf $$name.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/$$name.so.$(ABI)"; \
	    ln -sf $$name.so.$(ABI) "$(DESTDIR)$(LIBDIR)/$$name.so"; \
	done
	$(Q)$(call configure,tchol.pc,$(DESTDIR)$(LIBDIR)/pkgconfig)
	$(Q)$(call configure,tchol-config.cmake,$(CMAKE_DIR))
	$(Q)$(call configure,tchol-config-version.cmake,$(CMAKE_DIR))
	$(Q)if [ -z "$(DESTDIR)" ] && [ -w /etc/ld.so.cache ]; then ldconfig; fi

uninstall:
	rm -f $(patsubst include/%,"$(DESTDIR)$(INCLUDEDIR)/%",$(wildcard include/*.h)) "$(DESTDIR)$(LIBDIR)/pkgconfig/tchol.pc"
	rm -f "$(DESTDIR)$(LIBDIR)/libtchol.a" $(foreach name,libtchol $(addprefix libtchol_,lapack cuda mpi scalapack),\
	    $(foreach end,so so.$(ABI) so.$(VERSION),"$(DESTDIR)$(LIBDIR)/$(name).$(end)"))
	rm -rf "$(CMAKE_DIR)"

dist:
	tar czf tchol-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude=__pycache__ \
	    --transform 's|^|tchol-$(VERSION)/|' Makefile README.md CHANGELOG.md LICENSE include src tests bench docs
