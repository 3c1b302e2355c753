# @package _global_
# The series recipe on 53 UCR sets that have published scores for k-means and k-Shape.
defaults:
  - override /data: ucr
  - override /model: auto

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data.name: >-
        ACSF1,ArrowHead,BME,BeetleFly,BirdChicken,CBF,Chinatown,Computers,CricketX,CricketY,
        CricketZ,DistalPhalanxOutlineAgeGroup,DistalPhalanxOutlineCorrect,DistalPhalanxTW,ECG200,
        ECG5000,ECGFiveDays,EOGHorizontalSignal,EOGVerticalSignal,Earthquakes,FaceAll,FaceFour,
        FacesUCR,Fish,GunPoint,GunPointAgeSpan,GunPointMaleVersusFemale,GunPointOldVersusYoung,
        Haptics,HouseTwenty,ItalyPowerDemand,MedicalImages,MiddlePhalanxOutlineAgeGroup,
        MiddlePhalanxOutlineCorrect,MiddlePhalanxTW,MoteStrain,PhalangesOutlinesCorrect,Plane,
        ProximalPhalanxOutlineAgeGroup,ProximalPhalanxOutlineCorrect,ProximalPhalanxTW,Rock,ScreenType,
        ShapeletSim,SonyAIBORobotSurface1,SonyAIBORobotSurface2,Strawberry,SwedishLeaf,
        ToeSegmentation1,ToeSegmentation2,Trace,Worms,WormsTwoClass
      seed: 0,1,2
