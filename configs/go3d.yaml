game: go3d
