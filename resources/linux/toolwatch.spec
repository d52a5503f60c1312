# Build-id links would clash with those of any other app on the same Electron release.
%define _build_id_links none
%define _binary_payload w3.zstdio
%global __os_install_post %{nil}

Name: toolwatch
Version: <%= version %>
Release: <%= revision %>
Summary: <%= description %>
License: <%= license %>
Requires: <%= requires.join(', ') %>
Recommends: bubblewrap, socat, which
AutoReqProv: no

%description
<%= description %>

%install
mkdir -p %{buildroot}
cp -r %{_topdir}/BUILD/usr %{buildroot}/
chmod 4755 %{buildroot}/usr/lib/toolwatch/chrome-sandbox

%files
/usr/bin/toolwatch
/usr/lib/toolwatch/
/usr/share/applications/toolwatch.desktop
/usr/share/doc/toolwatch/
/usr/share/pixmaps/toolwatch.png
