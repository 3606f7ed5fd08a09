# A change of flags rebuilds what it affects. A stamp is an empty file that has the flags' checksum in its name, and a
# new one removes the old.

# $(1): the stamp's kind. $(2): the flags.
stamp = $(BUILD)/obj/flags/$(1).$(firstword $(shell printf %s '$(subst ','\'',$(2))' | cksum))

$(BUILD)/obj/flags/%:
	@mkdir -p $(@D) && rm -f $(basename $@).* && touch $@

# What is linked has no use for its stamp among its inputs. That takes make 4.3; an older one does not link again.
LINK_STAMP := $(call stamp,link,$(LDFLAGS))
$(filter-out %.so %.so.$(ABI) %/mpi,$(wildcard $(addprefix $(BUILD)/,lib*.so.* lib*.dylib lib*.dll tchol-* examples/*))): \
    .EXTRA_PREREQS := $(LINK_STAMP)
